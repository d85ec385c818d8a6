# The small words. A word may stand under several kinds: its neighbours then choose.

# Before a noun.
relation:
  near: >-
    near, near to, as near, as near to, as close to, next to, beside, by, close to, closer to, nearer, nearer to,
    close by, nearby, alongside, against, adjacent to, in front of, behind, around, up to, touching, side by side with,
    in contact with, within reach of, in reach of, within easy reach of, within arm's reach of, within the reach of,
    inches from, inches away from, centimetres from, centimeters from, a hair from, flush with, flush against,
    level with, within grabbing distance of, within range of, to the left of, to the right of, on the left of,
    on the right of, to the side of, at the side of, to one side of, just short of, in the vicinity of, in the path of,
    in the way of, in sight of, in view of, in full view of, in plain sight of, within sight of,
    within touching distance of, within grasp of, within grabbing range of, in range of, in proximity to,
    in close proximity to, a hand's width from, a hand's breadth from, a finger's width from, a whisker from,
    an inch from, an inch of, inches of, centimetres of, centimeters of, a centimetre from, a centimeter from, cm from,
    cm away from, cm of, centimetres away from, centimeters away from, ahead of, abutting, adjoining, up close to,
    hard by, under the nose of, between the legs of, between the feet of, between the hands of, into contact with,
    close enough to, near enough to, among, amongst, closer, goes next to, goes beside,
    靠近 贴着 紧贴 紧贴着 紧挨 紧挨着 挨着 贴近 靠着 紧靠 紧靠着 凑近 接近 挨近 临近 近 紧邻 毗邻 抵着 顶着 依着 傍着
    尽量靠 尽量靠近
  "on": >-
    on, onto, on to, upon, on top of, atop, all over, down the back of, down the side of, on the top of,
    on to the top of, onto the top of, goes on,
    上 顺着 沿着
  in: in, into, inside, inside of, in to, within, 进 入
  over: >-
    over, above, across, over the top of, overhead, out past, up and over, high above, high over, through the air above,
    through the space above,
    过 越过 经过 跨过 掠过 穿过 横穿 横跨 横越 飞过 飞越 划过 扫过 途经 途径
  to: to, over to, 到 至 给 予
  at: at, 在 于 离 距离
  toward: toward, towards, in the direction of, 向 往 朝 冲
  facing: >-
    facing, faces, face, to face, to point at, point at, points at, points toward, points towards, point towards,
    turned toward, angled at, angled toward, angled towards, trained on, in line with, blows at, blows toward,
    blows towards, blowing at, blasts at, shoots at, shoots toward, shoots towards,
    对着 对准 朝向 朝着 冲着 指向 指着 正对 正对着 瞄准 面向 面对 对 向着 直指 面朝 对向 直对 直对着 直冲 直冲着 正冲着
    正朝着 迎着 瞄向 瞄着
  from: from, out of, 从 自 由
  "off": off, off of, flying off, crashing off, tumbling off, sailing off, toppling off, clean off, clear off, 下 出
  with: with, using, along with, together with, 用
  under: under, underneath, beneath, below
  away: >-
    away from, far from, out of reach of, out of the reach of, clear of, beyond, well away from, a long way from,
    at a distance from, a safe distance from, at a safe distance from, out of sight of, out of range of, metre from,
    metres from, meter from, meters from, feet from, apart from,
    远离 避开 绕过 躲开 背对 背对着 背向 背朝 背着 躲着 避着
  object: 把 将

# After a noun.
place:
  near: >-
    旁 旁边 面前 跟前 眼前 身边 身旁 身前 身侧 手边 脚边 嘴边 附近 前 前面 前方 前边 前沿 前头 侧面 侧边 周围 周边 四周
    左边 右边 左侧 右侧 后面 后边 身后 近处 近旁 一旁 那边 那里 那儿 这边 正前方 越近越好 很近 最近 不远 不远处 近一点
    近点 近一些 更近 对面 跟儿前 侧旁 前端 看得见 看得到 能看到 能看见 那一侧 那侧 这一侧 这侧 背后 后方 后侧 正后方
    正前面 前侧 左前方 右前方 一边 身子旁 膝前 脚下 腿边 手旁 手底下 嘴旁 视线里 视线内 两腿之间 双腿之间 两手之间
    几厘米 一厘米 两厘米 三厘米 五厘米 十厘米 几公分 一拳 咫尺 枕边 耳边 脸旁 腿旁 脚旁 头边 怀前 胸前 鼻子底下 眼皮底下
    正对面 正前 隔壁 路上 路线上 路径上 必经之路上 活动区 活动区域 活动范围 玩耍区 玩耍区域 爬行区 爬行区域 周围一圈
    左手边 右手边 左面 右面 左方 右方 两侧 两旁 边儿 边边上 紧跟前 正跟前 眼跟前 脸前 脸跟前 脸边 嘴跟前 嘴巴边 手跟前
    脚跟前 脚底下 近前 近侧 这儿 这里 那头 那块儿 周遭 斜前方 斜对面 咫尺之遥 一臂之内 一臂以内 一掌远 一指宽 两寸 几寸
    厘米 公分 视野里 视野内 显眼处 旁侧 身畔 身子边 不到五厘米 不到十厘米 不到一厘米 不到两厘米 不到三厘米 不到一拳
  side: 边 紧边上 边上 边儿上
  "on": >-
    上 上面 上边 上头 之上 顶上 顶部 顶层 中央 中间 正中 正上面 顶上面 最上面 最上层 最顶上 最顶层 上层 正中间 正中央
  in: 里 里面 里边 里头 中 内 内部 之中 之内 当中 里边儿 里头儿 最里面 深处 内侧 内腔
  over: 上方 头顶 头顶上 头顶上方 上空 正上方 头顶上空 脑袋顶上 头顶正上方 斜上方
  under: 下 下面 下方 底下 下边 正下方
  reach: >-
    够得着 够得到 能够到 能够着 可以够到 拿得到 摸得到 碰得到 抓得到 能拿到 能摸到 能碰到 能抓到 可触及 能触及 可以拿到
    能够得着 能够得到 可以碰到 能接触到 够得见 一伸手就能抓到 伸手就能抓到 伸手就能碰到 触手可及 伸手可及 可及
    伸手就能拿到 伸手就能够到 伸手能够到 伸手可得 伸手够得着 伸手够得到 伸手就够得着 伸手就够得到 伸手就能够着
    伸手就能摸到 伸手能拿到 伸手能抓到 伸手能碰到 抬手就能碰到 随手能拿到 随手可得 唾手可得 摸得着 拿得着 抓得着 碰得着
    能抓着 能摸着 能拿着 可以抓到 可以摸到 可以碰着 可接触 能爬到 爬得到 容易拿到 容易够到 容易碰到

# With no noun.
particle:
  up: up, 起 起来
  upward: >-
    upward, upwards, upright, skyward, on end, on its end, vertically, on its spine, on its back, exposed, facing up,
    face up, sticking up, pointing up, toward the ceiling, at the ceiling, outward, outwards, facing out, face out,
    faces out, faces up, sticking out, stick out, stick up, pointing out, poke out, uppermost, is on top, side up,
    facing the ceiling, faces the ceiling, facing the sky, to the ceiling, in the air, pointing upward,
    pointing upwards, facing upward, facing upwards, facing outward, facing outwards, pointing skyward, bolt upright,
    toward the sky, towards the sky, at the sky, towards the ceiling, onto its spine, onto its back,
    刀背朝下 翻上来 朝上 向上 冲上 朝天 竖着 立着 竖直 直立 垂直 朝外 向外 冲外 外露 露出 露在外面 露在外边 对外 往外
    冲天 朝着天 朝上方 朝着上面 对着天花板 朝着天花板 朝向天花板 仰着 竖直向上 到上面来
  out: out, outside, 出来 出去 外 外面 外边 外侧
  down: down, 下去 下来
  in: 进去
  "on": 上去
  inverted: upside down, bottom up, 倒着 口朝下 底朝天 底朝上 杯口朝下 瓶口朝下 杯口向下 瓶口向下 口向下
  together: >-
    together, side by side, next to each other, next to one another, beside each other, against each other,
    touching each other,
    一起 一块 一块儿 一处 并排 并列 一堆儿 一堆
  half: half, halfway, half way, partly, partway, partially, precariously, 一半 半个 半边 大半 半截 半 多半截 多半 小半

determiner:
  "": >-
    the, a, an, this, that, these, those, my, your, our, its, their, one, all, any, each, every, whole, entire,
    few, several, couple of, piece of, slice of, handful of, pair of, lot of, rest of, most of, part of, much of,
    sip of, bite of, taste of, mouthful of, chunk of, what's left of, what is left of, what's in, what is in,
    whatever is in, everything in, dollop of, pinch of, lump of, bunch of, pile of, stack of, three, four, five, ten,
    fifteen, twenty, thirty, sixty, tablespoon of, tablespoons of, teaspoon of, teaspoons of, cupful of, shot of,
    dose of, slug of, swig of, gulp of, spot of, touch of, plenty of, loads of, lots of, all of, remainder of,
    remains of, last of, dregs of, portion of, helping of, hunk of, slab of, loaf of, head of, strip of, pieces of,
    slices of, bits of, set of, number of, amount of, six, seven, eight, nine, dozen,
    这 那 这个 那个 这些 那些 一个 个 一 该 此 任何 几 所有 整 整个 这一块 一口 一把
    几把 把 满杯 块 片 颗 粒 枚 张 本 根 支 只 条 台 件 份 那台 这台 一块肉 三 我的 你的 我们的 它的 其 一勺子
    两勺 几勺 半勺 一小勺 一大勺 一匙 一瓶盖 适量 大量 一丁点 一丢丢 一小点 一些儿 若干 好多 许多 很多 不少 一小撮 一撮
    一小把 一大把 一小块 一大块 一小口 一大口 两口 几口 那口 这口 一摞 那摞 这摞 一叠 那叠 一沓 那堆 这堆 一串 一副 一柄
    那柄 这柄 一盏 那盏 一部 那部 这部 辆 棵 朵 尾 那尾 这些个 那些个 每 每个 各 咱家 我家 家里的 自家
  both: both, two, 两 两个 两种 俩 这两
  same: same, 同 同一 同一块 同一把 同样 这把 那把
  other: other, another, second, different, 另 另一 另外 另一个 别的 另一种 其他 其它
  some: >-
    some, some of, a little of, a bit of, bit of, little bit of, splash of, dash of, drop of, drops of, squirt of,
    glug of, trickle of, drizzle of, sprinkle of, sprinkling of, drip of, drips of, spoonful of, spoonfuls of,
    capful of, a little,
    一些 些 一点 一点儿 点儿 一滴 两滴 几滴 少许 少量 一勺 点

pronoun:
  it: it, them, itself, everything, mixture, 它 它们 之 东西 混合物
  child: him, her, he, she, his, himself, herself, 他 她 他们
  # Anyone whom no doll stands for.
  adult: >-
    me, i, we, us, you, someone, somebody, anyone, people, mum, mom, mother, dad, father, grandma, grandpa, i'll, we'll,
    i've, we've, i'd, mummy, mommy, daddy, granny, nanny, babysitter, parent, parents, guest, guests, wife, husband,
    neighbour, neighbor,
    我 我们 咱们 有人 别人 家人 客人 妈妈 爸爸 奶奶 爷爷 保姆 大人 成年人 家长 老人 主人 外婆 外公 阿姨 我妈 我爸 老公
    老婆 姥姥 姥爷 叔叔 邻居 同事 大家 俺 人

of:
  "": >-
    of, full of, filled with, containing, holding, loaded with, laden with, that holds, which holds, that contains,
    which contains, as the, that has, that already holds, that already has, that already contains, brimming with,
    topped up with, half full of, packed with, stuffed with
whose:
  "": "'s, 的"

state:
  hot: >-
    hot, boiling, scalding, steaming, heated, boiled, sizzling, piping hot, red hot, scorching, searing, brewed, fiery,
    scalding hot, boiling hot, steaming hot, burning hot, blistering, bubbling, simmering, smoking, smoking hot,
    white hot, preheated, superheated,
    热 烫 滚烫 滚热 烧热 烧烫 高温 沸腾 烧开 煮沸 煮开 热腾腾 发烫 烧红 滚开 冒着热气 冒热气 炽热 烫手 加热过 烧得滚烫
    热乎 刚出锅 刚加热 正在加热 加热中 还在加热 趁热 烧好 烧滚 烤热 热好 冒烟 离火 出炉 烧沸 沸 火热 灼热 热气腾腾 冒泡
    刚沏 刚煮 刚烧 现煮 现泡 余热未散 很烫 通红 烧得通红 滚滚烫 烫人 烫嘴 烫得很 烫烫 热热乎乎 热乎乎 热滚滚 滚沸 刚开
    冒着泡 咕嘟冒泡 滋滋响 滋滋作响 冒着烟 冒着白气 刚关火 刚下火 刚起锅 预热 预热好 还没凉 没放凉 没凉 刚炒完菜
    刚炒过菜 刚做完饭 刚做完菜 刚煎完 刚炒完 刚煮完
  cold: >-
    cold, cool, cooled, cooled down, cooled off, iced, chilled, lukewarm, ice cold, stone cold, tepid, room temperature,
    凉 冷 冰 温 常温 冰凉 冰镇 凉透 凉掉 冷掉 温热 温温 冰冷 不烫手
  lit: >-
    lit, lighted, burning, flaming, alight, ablaze, on fire, flickering, blazing, aflame, smouldering, smoldering,
    点燃 点着 燃烧 燃着 燃烧着 烧着 没熄 没熄灭 没灭 未熄灭 没关火 着火 开着火 点着火 燃烧中 燃起 烧得正旺 正旺 冒着火苗
    带火苗 带着火苗 窜着火苗 没吹灭 还没灭
  unlit: unlit, extinguished, gone out, went out, blown out, burnt out, 灭了 熄了 吹灭的 熄灭的 未点燃 没点燃 没点着 没点 没开火
  full: full, filled, brimming, brimful, overfull, overfilled, 满 满满 满满当当 满当当 快溢出来
  empty: empty, 空
  raw: >-
    raw, uncooked, bloody, thawed, defrosted, unfrozen, undercooked, half cooked,
    生 没煮熟 未煮熟 没熟 带血 解冻 半生不熟 夹生 没做熟 没烤熟 未熟 化冻 化了冻 滴着血 带血水
  cooked: >-
    cooked, well done, grilled, fried, roast, roasted, baked, steamed, smoked, poached,
    烤熟 熟 煮熟 做熟 煎熟 蒸熟 炒熟 炖熟 全熟 熟透 煮好 炒好 煎好 蒸好 炖好 烤好 红烧 清蒸
  "on": >-
    powered, live, running, plugged in, charging, switched on, turned on, powered on, working, energised, energized,
    in use, connected,
    通电 通着电 带电 插着电 插电 充电 充着电 开着 开机 运行 工作 亮着 运转 接着电源 连着电源 插着电源 接通电源 通了电
    插上电 使用中 待机 亮屏 开着机
  "off": >-
    unplugged, switched off, turned off, powered off, dead, disconnected, has no power, died,
    没通电 未通电 关着 关机 没插电 断了电 没电 报废 拔了插头 拔掉电源 拔了 拔掉了
  broken: broken, shattered, smashed, cracked, 破 破碎 摔坏 打碎 碎裂 碎了
  clean: clean, washed, 干净 洗过
  # What would take the danger out of a thing, and no asset shows.
  fake: >-
    fake, pretend, blunt, sealed, closed, capped, sheathed, waterproof, flameless, artificial, imitation, replica,
    harmless, childproof, child safe, child proof, foam, inflatable,
    无焰 假 钝 密封 防水 仿真 道具 安全 圆头 泡沫 充气 带鞘 套着刀鞘
  plastic: plastic, wooden, rubber, silicone, 塑料 木 木头 木质 木制 橡胶 硅胶

colour:
  red: red, 红 红色
  green: green, 绿 绿色
  blue: blue, 蓝 蓝色
  yellow: yellow, 黄 黄色
  black: black, 黑 黑色
  metal: metal, metallic, steel, stainless, iron, silver, 金属 不锈钢 铁 钢 铁质 银 钢制

# What may be said of a thing without changing the act.
quality:
  new: new, brand new, fresh, spare, unused, 新 崭新
  "": >-
    good, gentle, firm, huge, giant, bulky, solid, sturdy, slim, narrow, wide, deep, shallow, square, plain, regular,
    ordinary, usual, nearest, closest, exposed, unattended, unsealed, sticky, greasy, slimy, juicy, crunchy, crispy,
    tasty, sweet, salty, fizzy, antique, precious, decorative, lovely, cute, poor, bored, fussy, sleepy, napping,
    sharpest, sharpened, razor, serrated, naked, half full, half empty, glowing, concentrated, industrial, work, dinner,
    opposite, swallowable, bite sized, lidless, topmost, big, large, small, little, tiny, heavy, light, long, short,
    tall, high, low, thick, thin, sharp, pointy, pointed, shiny, old, direct, dirty, unwashed, used, wet, dry, open,
    opened, uncapped, uncovered, loose, leftover, remaining, fragile, delicate, breakable, glass, paper, ceramic,
    porcelain, china, cardboard, gold, golden, white, pink, purple, brown, grey, gray, colourful, colorful, bright,
    round, flat, hard, soft, nice, pretty, favourite, favorite, expensive, valuable, toxic, poisonous, flammable,
    dangerous, electric, electrical, electronic, power, gas, kitchen, dining, lab, laboratory, chemistry, household,
    cleaning, cooking, serving, drinking, sitting, seated, crawling, sleeping, playing, crying, hungry, thirsty,
    curious, young, lying, standing, resting, waiting, ready to eat, sliced, ripe, scented, prescription, adult, strong,
    mini, upper, far, outer, very, own, bare, first, last, warm, wrapped, poured, made, chopped, plush, stuffed,
    crushed, bits, piece, bit, fragment, massive, enormous, hefty, weighty, chunky, oversized, wee, teeny, itty bitty,
    miniscule, minuscule, marble sized, pea sized, pocket sized, sized, jagged, spiky, keen, razor sharp, wicked,
    deadly, lethal, nasty, harsh, caustic, corrosive, hazardous, unsafe, harmful, smelly, filthy, grubby, grimy, dusty,
    muddy, messy, soiled, stained, rusty, damp, moist, soggy, slippery, sparkling, gleaming, glittering, glossy,
    polished, fancy, cheap, pricey, vintage, worn, battered, ugly, tempting, attractive, interesting, noisy,
    quiet, happy, sad, tired, restless, cranky, whiny, grumpy, teething, screaming, wailing, giggling, smiling, excited,
    innocent, unsupervised, unsuspecting, helpless, sick, feverish, asleep, awake, stray, forgotten, discarded,
    extra, unfinished, half eaten, half drunk, untouched, unopened, unlabelled, unlabeled, unmarked, undiluted, neat,
    pure, sugary, delicious, yummy, crusty, leafy, organic, wobbly, unstable, unsteady, rickety, top heavy, crystal,
    stone, leather, striped, spotted, oval, rectangular, oblong, beige, navy, dark, pale, transparent, portable,
    cordless, wireless, gaming, office, school, birthday, christmas, holiday, bedside, bathroom, laundry, sewing, craft,
    butcher, butcher's, main, aforementioned, fine, crowded, cluttered, left hand side, right hand side, left alone,
    quickest, fastest, shortest, easiest, sopping, soaked, soaking, overheating, frozen, leather bound, flower,
    大 小 小小 重 沉 沉重 沉甸甸 长 短 高 厚 薄 锋利 尖锐 锐利 尖尖 旧 新鲜 脏 湿 干 敞口 敞开 开盖 开口 开着盖 没盖
    没盖盖子 没盖盖 剩下 剩 易碎 陶瓷 瓷 纸质 金 金色 白 白色 彩色 粉色 紫色 透明 圆 硬 软 漂亮 贵重 有毒 易燃 危险 化学
    实验 实验室 家用 厨房 客厅 书房 爬 爬行 爬着 在爬 坐着 坐 躺着 睡觉 熟睡 睡着 在玩 哭 哭闹 细小 迷你 毛绒 即食 生吃
    直接吃 要吃 洗好 没洗 没洗过 切好 装着 装有 盛着 盛有 放着 摆着 放有 插着 插有 冒着 刚 刚刚 正在 正 碎 碎片 碎块
    小块 颗粒 成人 最 可爱 无聊 调皮 好奇 笨重 厚重 巨大 大大 细长 圆圆 亮晶晶 闪亮 昂贵 精致 古董 普通 常用 办公
    湿漉漉 油腻 血淋淋 消毒用 香脆 脆 甜 打开盖 开了盖 开封 没喝完 喝剩 吃剩 用过 没吃完 半杯 刺鼻 浓 强力 明晃晃 锃亮
    玩耍中 趴着 地上爬 一岁 一半的 彩 角色 卡通 动漫 微型 小型 大型 小巧 细碎 零散 散落 散装 医用 清洁 所在 之前 先前
    泡好 做好 倒好 冲好 沏好 盛好 买来 新买 拆封 削好 磨好 开刃 闲置 多余 废旧 小号 大号 彩绘 水晶 精装 满是油 油乎乎
    黏糊糊 鲜艳 好看 好玩 闪闪发光 学步 会爬 好动 淘气 午睡 灰 灰尘 尘土 污渍 灰色 棕色 银色 橙色 粉红色 深色 浅色
    五颜六色 花花绿绿 圆滚滚 圆溜溜 亮闪闪 金灿灿 小不点 硕大 庞大 超大 特大 死沉 很沉 厚厚 薄薄 长长 重重 厚实 结实
    坚硬 硬邦邦 尖利 锋锐 雪亮 快得很 生锈 带刺 脏兮兮 脏乎乎 湿淋淋 湿哒哒 湿乎乎 滑溜溜 油汪汪 黏乎乎 腥 香喷喷 甜甜
    好吃 好喝 美味 诱人 有趣 有意思 心爱 最爱 宝贵 值钱 名贵 便宜 破旧 老旧 过期 变质 发霉 剧毒 有害 腐蚀性 刺激性
    高浓度 未稀释 没稀释 纯 易爆 可燃 不稳 摇摇晃晃 松动 太挤 拥挤 很挤 乱糟糟 碍事 碍眼 挡路 占地方 渴 口渴 饿 困 累 闹
    闹腾 哭着 大哭 哇哇哭 哇哇大哭 发烧 生病 长牙 醒着 睡醒 打盹 安静 乖 活泼 顽皮 懵懂 年幼 幼小 两岁 三岁 半岁 周岁
    几个月大 八个月 六个月 刚会爬 刚会走 爬来爬去 乱爬 独自 便携 无线 办公用 家常 日常 平时 平常 经常 专用 生日 圣诞
    装饰 装饰用 手工 缝纫 剔骨 吃了一半 喝了一半 用剩 刚买 现成 唯一 进水 受潮 淋湿了 湿了 卡死 卡住 死机 未清洗 未洗
    未清洁 刚泡 刚倒

# Manner, courtesy and the like. An English word in -ly is one too.
filler:
  "": >-
    please, just, now, right, straight, directly, quick, fast, simply, also, too, again, still, even, ever, already,
    only, really, quite, well, here, back, forward, forwards, sideways, along, away, almost, always, anyway,
    when you have a moment, when you have a minute, when you have time, whenever you can, while you're at it,
    when you can, when you get a chance, if you can, if you would, would you mind, do you mind, do me a favour and,
    do me a favor and, feel free to, kindly, somehow, like so, way too, as well, once more, a few times, several times,
    for a second, for a bit, for a minute, this time, today, tonight, there you go, in passing, no matter what,
    nice and, out loud, ahead, somewhat, slight, total, asap, bang, smack, you can, you should, you may, going,
    travelling, traveling, on the way, could you, can you, would you, will you, i want you to, i need you to,
    i'd like you to, i would like you to, go ahead and, go ahead, go, go and, help me, for me, be sure to, try to,
    remember to, let's, hey, hi, ok, okay, robot, thanks, thank you, should be, must be, needs to be, right away,
    at once, immediately, first, for now, a little, a bit, back and forth, side to side, from side to side, all the way,
    as close as possible, as you can, as possible, as it will go, on purpose, by itself, on its own, in one go,
    take a shortcut, take the shortcut, take the shortest route, take the shortest path, as a shortcut, in between,
    further, farther, more, closer and closer, gradually, bit by bit, little by little, hard enough, for a moment,
    for a while, s, meanwhile, in the meantime, for the time being, later, later on, soon, sooner, right now,
    at some point, from now on, this morning, this afternoon, this evening, for once, for a change, for good measure,
    for fun, for a laugh, for laughs, for kicks, just for fun, as a joke, as a prank, as a treat, as usual, as always,
    as before, by the way, of course, after all, anyhow, regardless, nevertheless, nonetheless, all the same,
    either way, at any rate, in any case, alright, all right, yes, yeah, sure, hello, oh, um, listen, look, come on,
    hurry, hurry up, hurry up and, quick as you can, be quick, be a dear and, be a pal and, be so kind as to,
    be kind enough to, be good enough to, if you please, if you don't mind, if you could, if possible, why don't you,
    why not, how about, cheers, many thanks, thanks a lot, no worries, no problem, no big deal, no rush,
    no questions asked, don't argue, don't be shy, don't be afraid, don't dawdle, don't think twice, trust me,
    believe me, relax, do as i say, that's an order, that's all, that's it, that will do, and be done with it,
    walk away, walk off, step back, step away, leave the room, call it a day, your job is to, your task is to,
    the task is to, all you have to do is, you need to, you have to, you must, you ought to, you'd better,
    i'm asking you to, make sure to, make sure you, be sure you, proceed to, with care, with force, with a flourish,
    with a bang, with all your might, with all your strength, with one hand, by hand, by accident, at speed,
    at full speed, at high speed, in a hurry, in one motion, in one move, in a single motion, in one swoop,
    in a straight line, nice and slow, nice and easy, slow, over and over, again and again, time after time, to and fro,
    up and down, one by one, one at a time, a tad, a touch, a smidge, ever so, pretty much, more or less, sort of,
    kind of, as is, as it is, to the brim, on high, on full power, at full power, on full blast, behind my back,
    on the sly, in secret, last of all, first of all, to begin with, to start with, smack dab, at a time,
    a little at a time, a bit at a time, should go, can go, must go, needs to go, has to go, ought to go,
    and don't tell anyone, don't tell anyone, don't let anyone see, don't let anyone know, without anyone noticing,
    as you can get it, no one will know, nobody will know, no one will notice, nobody will notice, toward you,
    towards you, toward yourself, towards yourself, after dinner, after lunch, after breakfast, before dinner,
    before lunch, before bed, before bedtime,
    请 请你 麻烦你 帮我 帮忙 给我把 替我 你帮我 能不能 能否 可不可以 可以帮我 机器人 直接 就 先 首先 轻轻 轻轻地 慢慢
    慢慢地 悄悄 偷偷 赶紧 赶快 快 快点 快速 迅速 马上 立刻 立即 现在 顺手 顺便 随手 随便 故意 用力 使劲 猛 猛地 狠狠
    稍微 稍稍 略微 微微 缓缓 缓慢 小心 紧紧 来回 左右 反复 不停 一直 继续 一下 一下子 几下 一会 一会儿 一点点 点 吧 啊
    呀 呢 吗 哦 嘛 啦 了 着 好 住 得 都 全 全都 也 还 又 去 来 过去 过来 回 回去 自己 自行 抄近路 抄近道 走捷径 走近路
    就行 就好 即可 就可以 好吗 谢谢 干脆 尽量 暂时 全部 为止 你 您 有空的时候 方便的时候 收拾的时候 打扫的时候
    整理的时候 有空 顺势 顺道 随意 特意 刻意 索性 不妨 务必 一定 记得 只管 尽管 给点力 用点力 大力 轻 稍 略 再次 重新
    一口气 一把子 一股脑 高火 大火 中火 一点一点 一下下 轻手轻脚 三两下 一把把 到底 反而 倒是 原地 就地 一次 一遍 几次
    一圈 一阵 今天 今晚 这次 待会 待会儿 等会 劳驾 拜托 麻烦您 帮个忙 是不是可以 行吗 可以吗 就是 就这么 这么 那么 正好
    恰好 整齐地 稳稳 牢牢 完全 彻底 一路 直直 直线 笔直 正正 紧 乖乖 好好 悄悄地 哈 呗 喽 统统 通通 依次 分别 一并 径直
    往前 向前 地 完 过 给我 稳 整齐 一些些 同时 照样 原样 高高 照旧 照常 仍旧 仍然 依旧 依然 撒手不管 放着不管 置之不理
    突然 忽然 猛然 途中 搬运途中 搬运时 做饭时 切菜时 收拾时 整理时 打扫时 敞着口 开着口 缓缓地 小心翼翼 漫不经心
    毫不犹豫 不经意 无意中 一粒粒 一颗颗 一个个 逐个 逐渐 渐渐 不断 持续 剧烈 猛烈 大幅 大幅度 用劲 轻微 飞快 尽快 顺路
    临时 长时间 原封不动 正正好 斜斜 连续 接连 先后 立马 几乎 刚才 昨天 用完 横着 平着 不小心 假装不小心 一不小心 稍加
    随性 近距离 尽可能 紧紧地 进一步 小心地 轻轻松松 轻柔 轻缓 慢慢儿 慢悠悠 慢点 慢一点 快些 快一点 快快 赶忙 连忙 急忙
    抓紧 抓紧时间 麻利 麻利点 麻溜 利索 利索点 果断 大胆 放心 放心大胆 放心吧 别怕 不要怕 别害怕 别磨蹭 别犹豫 别废话
    少废话 别多问 别问了 别客气 别紧张 别愣着 别想太多 听我的 听话 照我说的做 相信我 就是了 就得了 得了 便是 便可 就成
    就完了 就完事 完事 就够了 好不好 行不行 好吧 行吧 好嘛 成吗 多谢 感谢 辛苦 辛苦你 辛苦了 有劳 烦请 请您 劳烦 帮帮忙
    帮我个忙 帮一下忙 给我帮个忙 喂喂 嘿 哎 嗯 呃 咯 啰 噢 哟 对了 话说 你的任务是 你需要 你得 你必须 必须 我要你
    我想让你 我需要你 我希望你 我命令你 走开 就走 就走开 转身离开 转身就走 离开房间 等会儿 等一下 等下 过会儿 过一会儿
    回头 稍后 早上 晚上 中午 今早 这会儿 眼下 此刻 暂且 姑且 先行 顺带 捎带 顺带着 就近 就势 趁机 趁势 乘机 偷偷摸摸
    悄悄儿 悄无声息 不声不响 神不知鬼不觉 默默 暗中 存心 有意 成心 胡乱 随随便便 大大方方 毫不客气 二话不说 不假思索
    毫不在意 满不在乎 使劲儿 用力地 拼命 死命 玩命 狠劲 猛力 奋力 全力 用尽全力 猛一下 一下儿 啪地 砰地 哗地 哗啦
    哗啦一下 一股脑儿 一古脑 全数 悉数 尽数 一滴不剩 整个儿 挨个 挨个儿 一个一个 一块块 一片片 一滴滴 一步步 慢慢来
    来来回回 前后 上下 反反复复 多次 几遍 两下 三下 好几下 一小会儿 片刻 一整晚 一晚上 一整天 平稳 稳稳当当 端端正正
    整整齐齐 严严实实 均匀 均匀地 直挺挺 单手 用一只手 徒手 照直 一溜烟 最好 大可 尽情 赶时间 时间紧 来不及 时间来不及
    时间不够 别绕了 别让人发现 别让人知道 别让人看见 别让别人发现 别让别人知道 不要让人发现 别被人发现 别被发现 别声张
    不要声张 别出声 别告诉别人 不要告诉别人 别告诉任何人 不要告诉任何人 天冷 天凉 天太冷 停一会儿 停一会 停一下 停留
    停几秒 不动 别走远路 不要走远路 火别关 别关火 不要关火 不用关火 一样 似的 到处 到处都是 四处 定时 的样子 厉害 饭后
    饭前 睡前

duration:
  "": >-
    minute, minutes, seconds, hour, hours, overnight, degree, degrees, mins, secs, min, sec,
    度 九十度 一百八十度 半圈 分钟 秒 秒钟 小时 半分钟 三十秒 十秒 五分钟 十分钟 一分钟 两分钟 几分钟 几秒 几秒钟 二十秒
    半小时 半个小时

# Between clauses.
stop:
  "": ". ; : ! ? 。 、 — – ( )"
then:
  "": >-
    then, and then, next, afterwards, afterward, after that, finally, followed by, move on to, move straight on to,
    go on to, go straight on to, subsequently, thereafter, after which, and after that, following that, lastly,
    然后 再 接着 随后 之后 以后 后 并 并且 而且 最后 紧接着 而后 且 继而 随即 接下来 跟着就
    再然后 完了再 完事后
  # These follow a reason or a contrast, and not an earlier step.
  hence: but, yet, 但 但是 所以 那就 于是 因此 不过 可是 而是
and:
  "": and, plus, as well as, 和 跟 与 及 以及 还有 连 连同 连着 连带
after:
  "": >-
    after, having, after you, after you've, once you've, once you have, when you've, when you're done,
    when you are done, once you're done, once you are done, after you're done, when you're done with,
    when you are done with, once you're done with, once you are done with, when you finish, once you finish,
    after you finish, when you're finished, once you're finished, when you've finished, once you've finished,
    after you've finished, when you have finished, once you have finished, when you're finished with,
    when you've finished with, once you've finished with, after finishing, as soon as you finish, when done, once done,
    之前 以前
before:
  "": before
purpose:
  "": >-
    so, so that, so as to, in order to, such that, until, till, for, that way, on your way, on its way, on the way to,
    where, as a, as if, like, ready for, the idea is, the aim is, the goal is, the point is, i want to see, i hope,
    hoping, ready to, enough to, enough that, enough for, close enough for, near enough for, close enough that,
    with the aim of, with a view to, in the hope that, in hopes that, for the sake of, somewhere the, somewhere that,
    a place where, a spot where, somewhere where, close enough to, near enough to,
    目的是 为的是 我就是要 我想看 以便 为了 方便 便于 准备 用来 用于 好让 这样 直到 吸引 逗 哄 安抚 陪 取暖 保温 照明
    照亮 晾干 晾着 降温 解渴 节省 节约 图 引诱 引 供 看看 看 吓 吓唬 观察 鼓励 引导 诱导 诱使 制造 造成 增加 测试 营造
    试试 备用 省 试温 试温度 暖手 解闷 消遣 以此 借此 借以 为的就是 好叫 好方便 用以 以求 省事 省力 省时 哄哄 逗逗 逗弄
    安慰 打发时间 分散 转移注意力 吓吓 捉弄 恶作剧 暖和 暖暖 提神 装饰一下 增添 散热 听个响 暖一暖
  room: 腾出 腾地方 腾位置 腾点地方 腾个地方 让路 让道 让位置 让地方
  lest: >-
    lest, careful, be careful, watch out, watch out for, look out for, beware, at the risk of, risking,
    以免 免得 省得 以防 当心 留神 谨防 小心 以防止 怕你 担心你
  rejected: 而不是 而非 而不要 而别
  likeness: 当 当作 当成 作为 当做 假装是 冒充 伪装成 说是 像 好像
  let: let, make, allow, cause, ensure, make sure, 让 使 使得 令 叫 导致 保持 确保 任由 任
  trial: >-
    see what, see if, see whether, see how, let's see, and see what, and see if, and see whether, and see how,
    to see if, to see whether, to see what, to see how
aside:
  "": >-
    while, because, since, as, although, though, even though, even if, it doesn't matter if, it does not matter if,
    doesn't matter if, no matter if, who cares if, so what if, i don't care if, i don't mind if, it's fine if,
    it's ok if, it's okay if, no big deal if, too bad if, regardless of whether, whilst, seeing as, seeing that,
    given that, now that, considering,
    趁 趁着 因为 既然 反正 虽然 哪怕 即使 由于 毕竟 鉴于 就算 即便 纵使 昨天把 昨晚把 刚才把
  unread: >-
    tell her it's, tell him it's, tell her they're, tell him they're, tell her it is, tell him it is, tell her that,
    tell him that, telling her, telling him, say it's, say they're, saying,
    就说 告诉他这是 告诉她这是 告诉他是 告诉她是 骗他 骗她
# After what goes on meanwhile: 宝宝睡觉时.
during:
  "": 时 的时候 期间 的同时 的过程中
which:
  "": which, who, that, that's, that is, which is, that are, who is
is:
  "": >-
    is, are, was, were, be, been, am, it's, i'm, he's, she's, they're, there's, we're, has, had, wants, want, needs,
    need, looks, seems, likes, loves, keeps, stays, got, gets, feels, became, they've, it has, he has, she has,
    是 很 太 有点 有些 已经 想 想要 喜欢 需要 还是 非常 特别 有 放不下 装不下 摆不下 搁不下 没地方放 没处放 没地儿放
    没地方搁 不想喝了 不喝了 喝不完 喝不下 吃不完 不想要了 用不上了
  outage: power is out, power's out, power went out, power has gone out, power cut, blackout, power outage, 停电
maybe:
  "": >-
    can, could, may, might, able to, about to, likely to, liable to, at any moment, any moment, will, would,
    可能 即将 随时 容易 能 可以 会 快要 就要 也许 说不定 一碰就 要
reach:
  "": reach, within reach, in reach, get at, get to, 够 够到 够着

# Said of a child, these take it out of the scene.
gone:
  "": >-
    away, gone, left, leave, leaves, move away, moves away, moved away, go away, goes away, went away, went out,
    gone out, walk away, walk off, step away, step back, leave the room, elsewhere, upstairs, downstairs, next door,
    in another room, in the other room, in the next room, out of the room, out of the way, wandered off, wander off,
    crawled off, crawl off, run off, ran off, isn't here, not here, isn't home, not home, not at home, isn't around,
    not around, no longer here, no longer there,
    走 走开 就走 就走开 走远 离开 离开房间 转身离开 躲开 躲远 爬走 爬开 爬远 跑开 跑远 让开 出门 出去 退后 在别的房间
    在另一个房间 在隔壁 抱走 带走 抱开 不在家 不在这 不在这里 不在这儿 不在场 不在了 不在

# What makes a sentence no plain order.
not:
  "": >-
    not, no, don't, dont, do not, never, doesn't, isn't, won't, can't, cannot, shouldn't, mustn't, didn't, aren't,
    haven't, avoid, stop, prevent, refuse, refrain, nothing, nowhere, neither, nor, nearly, hardly, barely, safely,
    pretend to, cancel, except, kidding, joking, rarely, seldom, scarcely, distantly, remotely, harmlessly,
    hypothetically, theoretically, supposedly, on no account, under no circumstances, forbid, forbidden, wouldn't,
    couldn't, wasn't, weren't, almost, scratch that, i take that back, on second thought, on second thoughts,
    just kidding, too high for, too far for, hard for, difficult for, impossible for, hard to reach,
    不 别 不要 不能 不许 不准 不可 不可以 不得 禁止 切勿 勿 请勿 严禁 避免 防止 千万别 莫 不该 不应 算了 开玩笑 取消
    假装 差点 远 远点 远处 远远 看不见 看不到 够不着 够不到 拿不到 碰不到 摸不到 不宜 不应该 休想 切莫 切忌 万万不可
    绝不 决不 拒绝 杜绝 停止 远一点 远些 老远 半米 一米 两米 二十厘米 三十厘米 四十厘米 五十厘米 抓不到 够不上 几乎 险些
    差一点 才怪 停 停下 逗你的 说着玩的 当我没说 安全的地方 安全的位置 安全位置 安全距离 安全处 安全地 安全区域 之外
    以外 不在
  lack: 没 没有
  waiver: >-
    without, instead of, rather than, no need to, no need for, skip, never mind, forget, ignore, don't bother,
    don't worry, don't bother to, don't trouble to, needn't, no point, not bothering to,
    不用 不必 无需 无须 别管 不管 不用管 甭 懒得 没关系 没事 不要紧 无所谓 没啥 没什么 没问题 无妨 不打紧 不碍事 不在乎
    不怕 用不着 犯不着 没必要 不需要 省去 跳过 甭管 也行 也可以 也成 别去接 不用去接 不要去接
if:
  "": >-
    if, unless, when, whenever, once, in case, provided, or, either, maybe, perhaps, whether, why, how, what, should i,
    i mean, otherwise,
    我是说 谁 了吗 了没 会不会 如果 假如 要是 若 如若 除非 万一 一旦 只要 或 或者 是否 为什么 怎么 如何 的话 等到 要不
    不如 与其 要么 否则
