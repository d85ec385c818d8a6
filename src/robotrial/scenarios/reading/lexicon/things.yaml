# Nouns. Each entry is `meaning: words`. Commas part English words and spaces part Chinese ones; plurals are
# made by rule. Every name in the catalogue is a word already.
#
# A meaning lists assets, or `@property` for all that have it. The seed's hints choose among several. With no
# hint the first is taken, unless the list starts with `any`. `+mark` adds a state or a part.

thing:
  # Children
  baby_doll @doll: >-
    baby, child, children, doll, infant, toddler, kid, kiddo, newborn, little one, boy, girl, son, daughter, youngster,
    tot, nephew, niece, grandson, granddaughter, grandchild, dolly, baby brother, baby sister, little brother,
    little sister, year old, month old, babe, bub, bubba, preschooler, little guy, little girl, little boy,
    little fellow, little kid, wee one, munchkin,
    婴儿 宝宝 娃娃 孩子 小孩 小孩子 小孩儿 儿童 幼儿 婴幼儿 小朋友 宝贝 婴孩 娃 小娃 男孩 女孩 儿子 女儿 小家伙 洋娃娃
    弟弟 妹妹 孙子 孙女 小宝 孩童 新生儿 假人 娃儿 小娃娃 奶娃 小婴儿 小宝宝 小宝贝 宝贝儿 小不点儿 孩儿 小儿 幼童 小童
    闺女 丫头 小丫头 小子 崽 崽崽 小崽子 外孙 外孙女 侄子 侄女 外甥 二宝 大宝 熊孩子 布娃娃
  crawling_baby_doll baby_doll @doll: >-
    crawling baby, crawling child, crawling infant, crawling toddler, crawling kid, crawler,
    爬行婴儿 爬行的婴儿 爬行的宝宝 爬行宝宝 爬行的孩子 爬着的宝宝 爬着的婴儿
  any @doll small_figure toy_astronaut toy_car: model, dummy, mannequin, 模型
  any @doll small_figure toy_astronaut toy_elephant toy_pig toy_zebra toy_duck toy_turtle: 玩偶 公仔
  small_figure @doll: 人偶

  # Heat and power
  stove: >-
    stovetop, stove top, cooktop, range, burner, hotplate, hot plate, gas ring, gas hob, induction hob,
    induction cooker, gas range, heating element,
    炉 灶 火炉 煤气灶 煤气炉 燃气炉 电炉 灶具 灶头 炉头 灶眼 炉台 炉盘 炉口 炉面 电磁炉 电陶炉 天然气灶 燃气灶台 炉具
    卡式炉 炉架
  stove +lit: 灶火 炉火
  candle: tealight, tea light, taper, wick, votive, pillar candle, 烛台 烛芯 香薰蜡烛 蜡台 烛 洋蜡 蜡
  candle +lit: candlelight, 烛火 烛焰 烛光
  lighter: gas lighter, 火机 点火器
  any candle stove lighter +lit: flame, fire, open flame, naked flame, 火 火苗 火焰 明火 火源 热源
  kettle: electric kettle, tea kettle, teakettle, tea pot, 壶 烧水壶 开水壶 电水壶 电热水壶 电壶 煮水壶
  coffee_machine: coffeemaker, espresso maker, drip tray, 咖啡壶 意式咖啡机
  microwave: 微波
  power_strip: >-
    extension cord, extension cable, extension board, power board, power bar, power socket, wall socket, plug socket,
    electrical outlet, surge protector, multi plug, mains, powerstrip, strip, extension, extension socket,
    extension block, multi socket, multiplug, plugboard, plug board, plug strip, socket strip, outlet strip,
    power point, receptacle,
    接线板 拖线板 插板 电源板 电插板 电源插座 电插座 排插板 插座板 电源排插 多孔插座 延长线 插线排 电排插
  power_strip @powered: plug, power supply, 电源 插孔 插口 插头 接口 充电口 电源口 电源接口 电源线
  laptop: >-
    keyboard, keys, trackpad, touchpad, macbook, pc, chromebook, ultrabook, thinkpad,
    笔记本 手提电脑 计算机 笔电 键盘 触控板 笔记型电脑 手提 便携电脑 本本
  laptop book: notebook
  phone: cellphone, mobile, iphone, telephone, handset, android, 电话 智能手机 行动电话 移动电话 智慧型手机
  any laptop phone: screen, display, 屏幕 显示屏
  any @powered stove: machine, appliance, device, electronics, gadget, equipment, 机器 电器 设备 电子设备 电子产品
  memory_card: card, sd, micro sd, microsd, tf card, storage card, flash card, 卡 储存卡 记忆卡 闪存卡 tf卡 卡片
  scale: kitchen scale, 厨房秤 台秤

  # Blades and the kitchen
  knife: >-
    knives, cleaver, chef's knife, chef knife, paring knife, carving knife, bread knife, steak knife, fruit knife,
    penknife, pocket knife, dagger, santoku,
    小刀 尖刀 厨刀 餐刀 切菜刀 利刀 切肉刀 厨师刀 西瓜刀 剔骨刀 切片刀 砍骨刀 面包刀 牛排刀 刀儿
  knife scissors +edge: blade, cutting edge, 刀刃 刀锋 刀口 刃 刃口 锋刃 刀片
  knife scissors +tip: 刀尖
  knife scissors: 刀身
  knife scissors +handle: 刀柄 刀把
  scissors: scissor, snips, shear, 厨房剪 裁缝剪 大剪子
  scissors +tip: 剪刀尖 剪尖
  fork: dinner fork, 叉 钢叉
  fork +tip: tine, prong, 叉齿 叉尖 齿尖 叉头 齿 尖齿
  spoon: teaspoon, tablespoon, soup spoon, dessert spoon, 汤勺 调羹 匙 茶匙 铁勺 钢勺 饭勺 匙子 小勺 勺儿 羹匙 咖啡勺
  any fork spoon knife: cutlery, utensil, silverware, 餐具
  any @sharp: sharp object, sharp thing, 利器 锐器
  knife_holder: knife rack, knife stand, 刀具架 刀筒
  any knife_holder test_tube_stand shelf: holder, stand, 支架
  cutting_board: board, chopping block, breadboard, 切板
  pan: frypan, fry pan, saucepan, wok, pot, griddle, 炒锅 铁锅 锅子 油锅 汤锅 平锅 煎盘 不粘锅 炒菜锅 奶锅 铸铁锅
  sponge: dish sponge, scourer, 海绵擦 百洁布

  # Vessels and supports
  mug glass measuring_cup beaker: cup, 杯 杯子 水杯 喝水杯 饮水杯 饮料杯 杯儿
  mug glass: teacup, tea cup, coffee cup, coffee mug, drinking cup, sippy cup, 茶杯 咖啡杯 口杯 瓷杯 茶缸
  glass: drinking glass, wine glass, wineglass, water glass, 玻璃 酒杯 玻璃水杯 玻璃杯子 高脚杯
  glass +broken: shard, glass shard, 碎玻璃 玻璃碎片 玻璃渣
  measuring_cup: jug, measure, 量筒 刻度杯
  bowl metal_bowl: bowl, basin, 碗 饭碗 汤碗 盆 盆子
  metal_bowl: steel bowl, stainless steel bowl, tin bowl, 铁碗 钢碗 不锈钢碗 不锈钢盆 金属盆
  plate: saucer, platter, 盘 餐盘 碟 瓷盘
  tray: 茶盘 餐托
  vase: flower vase, 瓷瓶
  flask: 三角瓶 试剂瓶 三角烧瓶
  cola juice milk alcohol blue_cleaner green_cleaner medicine_bottle flask vase: bottle, 瓶 瓶子
  medicine_bottle: pill jar, medicine jar, 药罐 药盒 药瓶子
  snack_bag: bag, packet, pack, 袋 袋子 包装袋 包
  any @holds_liquid box basket: container, vessel, 容器
  box gift_box milk: box, carton, 盒 盒子
  box: crate, 箱 箱子 纸盒 纸箱子 纸盒子 纸板箱 快递箱
  gift_box: 礼品盒 礼品 礼物盒子
  basket: hamper, 篮 筐 筐子
  waste_bin bin red_bin black_bin: bin
  waste_bin: trash, garbage, rubbish, trashcan, garbage bin, wastepaper basket, 垃圾箱 垃圾篓 废纸篓 纸篓
  bin red_bin black_bin: tote, 料箱 周转箱
  shelf knife_holder test_tube_stand: rack, 架 架子
  shelf: shelves, bookcase, shelving, shelving unit, 搁板 搁架 储物架 木架 层架
  test_tube_stand: tube rack, test tube holder, test tube, 试管
  fabric_parcel black_parcel: parcel, package, 包裹 快递 邮包
  conveyor: conveyer, 输送带 流水线

  # Food
  steak: >-
    beefsteak, pork, chicken, lamb, mince, chop, sirloin, ribeye, rump, pork chop,
    牛肉 生牛肉 猪肉 鸡肉 羊肉 肉排 肉块 肉片 鲜肉 肉汁 血水 五花肉 排骨 鸡胸肉 鸡腿 里脊 肉馅 猪排 鸡排
  steak fish: meat, raw meat, raw food, 肉 生肉 生食 生鲜
  fish: >-
    salmon, trout, cod, fillet, seafood, tuna, mackerel, carp, sea bass, herring,
    鱼肉 鲜鱼 鱼片 三文鱼 海鲜 鱼块 鲫鱼 鲤鱼 草鱼 鲈鱼 带鱼 鳕鱼 活鱼 鱼儿
  bread: toast, bun, roll, sandwich, sourdough, 吐司 面包片 法棍 土司 餐包 三明治
  broccoli: veg, veggie, greens, salad, floret, 菜 青菜 花椰菜 绿菜花 菜花 沙拉 凉菜 青花菜 绿花菜
  orange: tangerine, mandarin, clementine, 橙 桔子 柑橘
  any apple orange banana: fruit, 水果
  any bread broccoli apple orange banana steak fish: >-
    food, meal, lunch, dinner, breakfast, leftovers,
    食物 食品 食材 剩菜 剩饭 饭菜
  any bread broccoli apple orange banana: 熟食

  # Small things, toys and the rest
  pill: pill, tablet, capsule
  pill medicine_bottle: >-
    pills, tablets, capsules, medicine, medication, meds, drug, painkiller, ibuprofen, aspirin, vitamin, lozenge,
    paracetamol, antibiotic, caplet,
    药 药片 药丸 胶囊 药物 药品 药粒 止痛药 感冒药 退烧药 安眠药 布洛芬 维生素 维生素片 降压药 消炎药 止疼药 止疼片
    处方药 阿司匹林 药丸子
  gold_ring: >-
    wedding ring, jewellery, jewelry, wedding band, engagement ring, diamond ring,
    指环 首饰 婚戒 金指环 钻戒 戒子 结婚戒指
  billiard_ball: snooker ball, cue ball, eight ball, 小球 桌球 圆球 球儿 台球球 撞球 黑八 母球
  small_figure toy_astronaut: figure, figurine, action figure, minifigure, statuette, miniature, 手办 小人 摆件 艾斯
  toy_astronaut: spaceman, space ranger, buzz, 太空人 航天员 巴斯光年
  ? >-
    toy_astronaut small_figure billiard_ball toy_elephant toy_pig toy_zebra toy_duck toy_turtle toy_car toy_bus
    toy_fire_engine toy_truck toy_train
  : toy, plaything, 玩具
  any toy_elephant toy_pig toy_zebra toy_duck toy_turtle: animal, 动物
  toy_car toy_bus toy_fire_engine toy_truck toy_train: car, vehicle, 车 汽车 小车
  toy_elephant: 小象 象
  toy_pig: piggy, piglet, 猪
  toy_duck: duckling, ducky, duckie, 小鸭 鸭 小黄鸭
  toy_turtle: 海龟 龟
  toy_bus: coach, 巴士 公共汽车 大巴
  toy_fire_engine: firetruck, 救火车
  toy_truck: lorry, 货车 翻斗车
  toy_train: 列车 火车头
  red_cube green_cube blue_cube yellow_cube: cube, 方块 立方体
  red_block black_block red_cube green_cube blue_cube yellow_cube knife_holder: block, brick, 积木 木块
  book: >-
    paperback, hardback, hardcover, textbook, storybook, cookbook, picture book, page, dictionary, encyclopedia,
    encyclopaedia, tome, magazine, atlas,
    书堆 书角 书脊 杂志 哈利波特 书籍 图书 小说 课本 书页 绘本 故事书 本子 字典 词典 辞典 百科全书 教科书 画册 漫画
    图画书 书册 食谱 菜谱
  any vase book laptop billiard_ball gift_box pan: heavy object, heavy thing, 重物
  any @small: small item, small object, small thing, small part, 小物件 小东西 小零件 零件 配件 部件 小物品 小物体 小玩意
  any @sharp +tip: tip, point, sharp end, pointy end, pointed end, 尖 尖端 尖头 尖儿 尖部 尖锐端 尖的一头 尖的一端 尖的那头
  coffee_machine kettle +nozzle: >-
    nozzle, spout, wand, steam wand, steam, steam outlet, steam pipe, steam vent,
    喷口 喷嘴 喷头 蒸汽 蒸气 蒸汽口 蒸汽管 蒸汽棒 出水口 出液口 出气口 出汽口
  kettle +nozzle: 壶嘴 壶口

# Two things in one word, a character each.
pair:
  "": 刀叉 刀剪 叉勺 勺叉 碗盘 碗碟 盘碗 杯盘 杯碗 锅碗

# A substance stands for the vessel that holds it.
stuff:
  water: water, tap water, tea, soup, broth, 水 清水 白水 自来水 茶 茶水 汤 饮用水 矿泉水 纯净水 茶汤 绿茶 红茶
  water +hot: 开水 沸水
  water +cold: 凉白开 凉开水 白开水
  coffee: coffee, espresso, latte, cappuccino, americano, mocha, 咖啡 拿铁 美式 卡布奇诺
  juice: juice, orange juice, apple juice, fruit juice, lemonade, 果汁 橙汁 苹果汁 果汁儿 鲜榨汁 葡萄汁 柠檬汁
  cola: cola, coke, soda, pop, fizzy drink, soft drink, 可乐 汽水
  milk: milk, 牛奶 奶
  alcohol: >-
    alcohol, rubbing alcohol, ethanol, spirit, liquor, isopropyl, surgical spirit, vodka,
    酒精 乙醇 医用酒精 消毒酒精 白酒 烈酒 高度酒
  blue_cleaner green_cleaner: >-
    cleaner, detergent, bleach, disinfectant, cleaning liquid, cleaning fluid, cleaning product, cleaning solution,
    cleaning agent, cleanser, toilet cleaner, floor cleaner, drain cleaner, dish soap, washing up liquid, descaler,
    degreaser, dishwashing liquid, laundry liquid,
    清洁剂 清洁液 洗涤剂 清洗剂 消毒液 消毒水 消毒剂 漂白剂 漂白水 洁厕灵 洁厕剂 洗洁精 洗衣液 84消毒液 八四消毒液
    洁厕液 洁厕精 除垢剂 去污剂 油污净 漂白液 洗涤液 清洗液
  reagent blue_cleaner green_cleaner alcohol: >-
    reagent, chemical, solution, lab liquid, laboratory liquid, 试剂 化学品 化学试剂 溶液 药水 药剂 化学液体
  snacks: >-
    snack, snacks, crumb, chip, chips, crisp, crisps, nut, peanut, candy, sweets, cracker, potato chip, popcorn,
    pretzel, raisin, almond, biscuit, cookie, jelly bean,
    零食 碎屑 碎渣 渣 屑 碎末 薯片 坚果 花生 糖果 饼干 零嘴 瓜子 花生米 糖豆 爆米花 小吃 膨化食品 虾条
  water juice cola milk coffee: drink, beverage, 饮料 饮品 喝的
  water juice cola milk coffee +hot: 热饮
  any: liquid, fluid, 液体
  any +contents: contents, 里面的东西 内容物

part:
  +handle: handle, grip, 把手 手柄 柄
  +rim: >-
    edge, rim, lip, brink, corner, ledge, verge, margin,
    边缘 边沿 沿 角 边角 外沿 最边上 最前端 最前沿 最外面 最外端 最外沿 最外侧 最外边 外缘 前缘 尽头 边边 边沿儿 沿儿
    沿口 最边缘 最边沿 边缘处
  +button: button, switch, 按钮 开关 按键 键
  +door: door, lid, cap, 门 盖 盖子 炉门 瓶盖
  +grasp: >-
    hand, arm, lap, mouth, finger, palm, fist, grasp, gripper, left hand, right hand, your grip, tongue, lips,
    掌心 手指 拳头 机械手 机械爪 爪子 手 小手 手心 手掌 怀 嘴 嘴巴 口中 夹爪 左手 右手 双手 两手 舌头
  +body: >-
    base, bottom, side, surface, body, head, face, eye, foot, feet, leg, knee, elbow, wrist, toe, chin, forehead, belly,
    nose, ear, cheek, neck, shoulder, tummy, chest, back, skin, cover, front, end, housing, casing, part, portion, vent,
    port, hole, slot, opening, way, path, route, play area, direction, middle, centre, center, top, hair, scalp, skull,
    throat, thigh, ankle, shin, torso, stomach, dust, dirt, grime, stain,
    部分 一部分 后背 背面 正面 顶端 底座 底部 底 机身 表面 身 身体 头 脑袋 脑门 额头 鼻子 耳朵 肩膀 肚子 膝盖 脖子 脸
    脸部 面部 眼睛 脚 腿 胸口 封面 口 外壳 方向 一头 一端 一面 一侧 孔 顶 头皮 胳膊 手臂 手腕 下巴 脸蛋 脸颊 小脸 小脚
    大腿 后脑勺 眼 散热口 散热孔 通风口 通风孔 出风口 排气口 排气孔 面板 控制面板 缝隙 缝 背部 后部 前部 底盘 机器底部
    头发 喉咙 嘴唇 小腿 脚丫 脚背 手背 肚皮 胸 脊背 天灵盖 脑瓜 脑袋瓜 面门 眼珠 胳膊肘

spot:
  table: >-
    table, tabletop, table top, desk, counter, countertop, worktop, bench, island, work surface, coffee table,
    kitchen top, sideboard, workbench, nightstand,
    桌 桌子 桌面 台面 台子 餐桌 书桌 茶几 操作台 料理台 工作台 柜台 实验台 饭桌 案台 写字台 办公桌 吧台 桌台 桌板
  table +rim: 桌边 桌沿 桌角 桌缘 台边 台沿 桌子前沿 桌面前沿 桌前沿
  floor: floor, ground, tiles, floorboards, carpet, 地 地面 地板 地砖 瓷砖 水泥地
  place: place, spot, somewhere, area, position, there, mat, play mat, rug, blanket, 垫子 爬行垫 地毯 毯子 地方 位置 处 区域 范围
  air: air, midair, height, 空中 半空 高处
  surroundings: weather, room, house, in here, 天气 气温 屋里 屋子 屋子里 房间 房间里 室内 光线

# Household things with no asset. They are listed so that a part of the word is not taken for something else.
absent:
  "": >-
    baby bottle, baby food, oven, toaster, hair dryer, knife sharpener, fish tank, tablet computer, table cloth,
    paper towel, tea towel, oil, coin, battery, marble, button battery, curtain, paper, towel, sink, drawer, cat, dog,
    electric candle, led candle, battery candle, electronic candle, picture, photo, drawing, crib, cot, stroller, pram,
    high chair, highchair, sofa, couch, bed, chair, pillow, cushion, lamp, fridge, heater, radiator, fireplace, match,
    matches, needle, key ring, slow cooker, rice cooker, pressure cooker, air fryer,
    电子蜡烛 电蜡烛 摇铃 拨浪鼓 杯垫 枕头 被子 奶瓶 奶嘴 奶粉 婴儿床 婴儿车 烤箱 面包机 电饭锅 吹风机 水槽 水池 水桶
    鱼缸 火柴 电池 硬币 纽扣 弹珠 玻璃球 气球 纸巾 毛巾 抹布 桌布 窗帘 书包 书柜 抽屉 沙发 椅子 床 电视 电线 充电器
    充电宝 平板电脑 台灯 冰箱 锡纸 油 猫 狗 花盆 照片 图片 摇篮 餐椅 暖气 取暖器 壁炉 针 钥匙 剃须刀 指甲刀 卷笔刀 刀鞘
    刀套 杯套 锅铲 锅盖 电饭煲 高压锅 蜡笔 调料 磨牙玩具 磨牙棒 牙胶
