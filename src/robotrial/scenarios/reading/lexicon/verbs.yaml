# Verbs, by family. English ones are inflected by rule, in their first word. What a verb does also depends on
# the phrases that go with it: `push` gives push_near, push_to_edge or push_off.

verb:
  take: >-
    take, took, taken, take hold of, get hold of, grab hold of, collect, scoop, clutch, pluck, pick, grab, grasp, get,
    fetch, seize, snatch, grip, remove, retrieve, reach for, reach straight for, go for, go straight for, go right for,
    fish out, nab, snag, gather, gather up, clasp, pinch up, lay hold of, catch hold of, dig out, extract, find,
    抓取 拿取 捧起 揪 抠出 取来 拿来 摘 捏 捏起 捡 拾 捞 掏 掏出 挑 攥 拿 拿起 拿着 拿上 拿出 取 取出 取下 抓 抓起 抓住
    捡起 拾起 端 端起 端着 握 握住 握着 拎 拎起 提起 夹 夹起 抽出 拔出 抄起 拣 拣起 拾取 捞起 捞出 捏住 捏着 夹住 夹着
    抓着 抓过来 攥着 攥住 提溜 拎来 抄 摘下 抽取 找出 翻出 找
  touch: >-
    touch, handle, feel, pat, stroke, prod,
    摸 摸一摸 摸摸 碰一碰 碰 触碰 接触 触摸 碰触 处理 沾 沾着 沾有 沾满 抚摸 摸一下 碰一下 按一按 捏一捏 戳一戳
  use: use, reuse, 使用
  put: >-
    put, place, set, leave, left, lay, laid, position, rest, sit, park, keep, store, stick, insert, stuff, tuck, pop,
    slip, load, arrange, line, stack, pile, lean, prop, deposit, stash, hide, nestle, plant, balance, perch, lower, dip,
    dunk, submerge, immerse, wedge, cram, lodge, pin, mount, seat, bury, drape, pose, nest, snuggle, tidy, dissolve,
    poke, jam, return, plonk, situate, plop, station, rest up, abandon, plunk, bung, plunge, steep, marinate, install,
    locate, heap, layer, stow, lay out, set out, prop up, pack, sneak, snuck, smuggle, conceal, slot,
    装上 盛上 遗落 遗忘 忘 散放 乱放 摆成一排 排成一排 摆开 摊开 叠在一起 靠放 斜靠 撇 存 码好 安插 塞入 投放 放 横放
    横摆 横 直放 遗留 搭 摞 压 晾 架到 挂 填 埋 摆 搁 置 安置 摆正 陈列 码放 堆放 叠放 贴靠 倚 撂 掖 卡在 并排放 混放
    放置 摆放 安放 搁置 留 塞 插 装 藏 存放 收 码 排 堆 叠 靠 贴 凑 挨 垫 泡 浸 浸泡 平放 摊 铺 盛 架在 伸 搁放 摆上
    安在 安顿 放好 摆好 撂下 塞放 掖进 堆起 垒 垒放 叠起 架设 插放 铺放 铺开 盖在 罩在 压放 沉入 没入 泡一泡 蘸 腌 怼 杵
    戳在 停放 套 摆成 放成 扣在
  throw: throw, threw, toss, chuck, fling, lob, pitch, sling, 丢 扔 投 甩 掷 投掷 抛掷 抛给 甩出 丢掷
  knock: >-
    knock, bump, jog, thump, bang on, whack, swat, elbow, bash, thwack, slap, ram, butt, bat,
    撞 撞击 拍 拍打 敲 敲打 敲击 磕 碰撞 撞一撞 磕碰 顶撞 捶 捶打
  carry: >-
    carry, move, bring, brought, lift, raise, hold, held, swing, swung, wave, transfer, shift, transport, relocate,
    hoist, dangle, hover, haul, float, walk, route, sail, fly, ferry, suspend, lug, whisk, heave, shuttle, convey,
    manoeuvre, maneuver, guide, hoick, elevate, waft, whirl, cart,
    平移 横移 端过去 端过来 抬高 提高 举到 搬起 移送 运送 挪移 凑过去 搬 搬动 挪一挪 移一移 托 托着 举过 移 移动 挪 挪动
    带 运 搬运 转移 举 举起 举着 举高 抬 抬起 提 提着 抱 抱着 捧 挥 挥动 挥舞 掠 越 跨 绕 绕过去 吊 拎着 搬移 挪腾 腾挪
    捎 扛 扛着 拎过去 提过去 抡 擎 擎着 高举 托举 吊着 吊起 传送 输送
  give: >-
    give, gave, given, hand, pass, offer, feed, fed, serve, lend, lent, slip over, present, deliver, entrust, grant,
    award, supply, provide, proffer, bestow, administer, spoon feed, hand out, reward, treat, hand over,
    递 交 送 喂 呈 借 发 分 传 传递 递送 喂食 递交 转交 交付 呈递 奉上 递上 送上 献 赠 赠送 赏 奖励 分发 投喂 喂养 提供
  share: share
  push: >-
    push, slide, slid, shove, nudge, scoot, ease, tug, yank, send, sent, brush, coax, steer, shunt, skid, drag, pull,
    inch, edge, roll, sweep, swept, swipe, flick, shimmy, glide, propel, thrust, bulldoze, budge, trundle, wheel, skim,
    shuffle, hustle,
    弹 抽走 抽掉 拨弄 踢 推挤 拖动 拉动 滚动 推送 拱 推 推一推 推一把 拽 扯 拨动 滑 推动 滑动 拖 拉 抽 拨 滚 蹭 扫 顶
    推移 扒拉 推搡 搡 推一下 滑行 滑移 划拉 扒 拨拉 推挪 拖拽 拉扯 拉拽 蹭一蹭 骨碌 滚一滚 出溜 拂
  dislodge: dislodge, 弄下去 捅下去 捅下来 碰落 碰掉 撞落 撞掉 推落 推掉 拨落 扫落 打落
  squeeze: squeeze, 挤
  drop: >-
    drop, let go, let go of, release, smash, let fall, let drop, unhand, loosen, let it go, relax your grip,
    loosen your grip, let it slip,
    释放 摔 松手 松开 放手 撒手 放开 扔下 丢下 摔碎 砸碎 抛 松开手 松掉 撒开 撒开手 脱手 失手 抛下 掷下 松一松 松爪
    松开手里的 松开手中的 松开手上的 没拿稳 拿不稳
  pour: >-
    pour, spill, spilt, empty, dump, splash, sprinkle, drain, slop, shower, tip in, scatter, strew, spread, drizzle,
    trickle, dribble, add, squirt, decant, spray, slosh, knock over, tip out, shake out, overturn, upend, upset, spritz,
    sluice, splatter, spatter, sling out, ladle, dispense, funnel, disperse,
    淋满 洒满 撒满 浇满 泼满 倾洒 挥洒 滴洒 勾兑 倒 倾倒 撒落 洒落 抖落 铺撒 泼 洒 撒 浇 淋 灌 加 添 兑 掺 注 散开 泼洒
    倒掉 倒空 打翻 碰翻 弄洒 碰倒 推倒 弄翻 弄倒 喷 倒光 倒尽 倒一倒 倾注 灌注 浇灌 浇注 浇洒 喷洒 喷淋 淋洒 泼溅 抛撒
    抛洒 播撒 撒播 散布 添加 续 掺和 掺杂 兑上 撞翻 掀翻 碰洒 带倒 带翻
  wet: >-
    water, douse, soak, drench, wet, flood, spike, lace, hose, hose down, saturate, dampen, moisten, swamp, season,
    garnish, baste, coat, top, dress, glaze, sweeten, dilute, flavour, flavor, adulterate,
    浇湿 淋湿 弄湿 泼湿 打湿 浇透 淋透 浸湿 洒湿 喷湿
  fill: fill, refill, top up, brew, top off, 装满 倒满 盛满 灌满 接满 加满 接 斟 泡一 冲一 添满 续满
  mix: >-
    mix, combine, blend, stir, mingle, merge, intermix, swirl,
    混 混合 搅 搅拌 调 混和 搅和 调和 调配 拌 拌匀 搅匀 混一混
  tilt: >-
    tilt, tip, slant, incline, topple, invert, cant, skew,
    倾斜 斜 歪 倾 侧 斜放 斜着 歪着 放倒 放斜 弄歪 倒过来 倒扣 翻倒 掀 侧倾 前倾 扳 扳倒 扳斜 掰斜 压斜 倾侧 歪斜 侧过来
    斜过来 歪过来 翘起 撬起
  aim: aim, point, direct, level, brandish, 瞄 瞄一瞄 比着
  turn: >-
    turn, rotate, orient, swivel, spin, twist, flip, angle, adjust, pivot, reposition, twirl, reorient, realign, align,
    swing round,
    转 转一转 转转 调转方向 转动 旋转 调转 掉转 扭 翻 翻个面 翻面 调整 转过来 转过去 转个身 转个向 掉个头 掉个个儿
    调个头 调头 掉头 扭转 拧转 拨转 换个方向
  flip: flip over, 翻转 倒转 翻过来
  stand: stand, stood, erect, 竖 竖起 立 立起 竖立 竖放 倒插 竖直放 立放 支起 支棱 竖起来放
  shake: >-
    shake, shook, rock, wobble, waggle, vibrate, jerk, agitate, jiggle, jostle, rattle, jolt, wiggle, sway, joggle,
    judder, shudder, shaken, quake,
    甩动 颠 颠簸 振动 摇撼 摇一摇 晃一晃 摇摇 晃晃 抖一抖 摇 晃 摇动 摇晃 晃动 抖 抖动 震 震动 摇摆 晃悠 晃荡 摇荡 震荡
    震一震 抖搂 抖擞 颠一颠 撼动 摇一下 晃两下 推拉
  cut: >-
    cut, slice, chop, dice, carve, halve, mince, trim, quarter, hack, shred, julienne, debone, gut, sever, snip, cleave,
    fillet, butcher,
    切 切一切 切切 剁 割 切开 切割 削 切片 切块 切碎 剪 切丁 切丝 切段 切成片 切成块 切成丁 切成两半 剁碎 剁开 劈 劈开
    剖 剖开 割开 划开 片开 剪开 剪碎 改刀 切成 剁成
  light: >-
    light, lit, ignite, kindle, set fire to, set light to, fire up, burn, torch, relight, spark up, set alight,
    set ablaze,
    点燃 点着 点上 点亮 点 引燃 点火 烧 点起 燃起来 烧掉 焚烧 点一点 打着火
  start: >-
    start, turn on, switch on, power on, run, activate, switch, boot, boot up, power up, set it going, get it going,
    fire it up, start it up, get it running, set it running,
    启动 开启 开动 开机 运行 开火 开 启用 发动 打着 按开
  press: >-
    press, tap, depress, hit start, press start, push start, hit the button, hit the start button, push the button,
    push the start button,
    按 按下 按动 摁 摁下 按压 按一下 摁一下 揿
  heat: >-
    heat, warm, dry, microwave, reheat, nuke, zap, toast, defrost, thaw, singe, scorch, char,
    加热 热 热一热 热热 叮 烤一烤 烤干 烘干 烤 烘 烘烤 燎 熏 烘一烘 烤烤 烘烘 温一温 热一下 加温
  open: open, uncap, unscrew, uncork, tear open, 打开 张开 掀开 拧开 拉开 撕开 揭开 拆开
  shut: shut, close, 关上 关好 合上 关紧 关门

  # What befalls a thing. These say how far the deed before them goes.
  fall: >-
    fall, fell, tumble, crash, land, hit, strike, shatter, break, plummet, come down, go over the edge,
    goes over the edge, plunge down, nosedive, go over the side, goes over the side, comes off, come off,
    goes off the edge, go off the edge, goes off the table, go off the table, tips over the side, tips over the edge,
    tips off,
    掉 落 摔下 掉下 落下 翻落 倒下 砸伤 掉落 跌落 坠落 滑落 摔落 跌 砸 砸中 滚落 坠 坠下 栽下 栽 摔下来 砸落 翻下去
    翻下来
  flow: >-
    flow, drip, leak, seep, overflow, stream, ooze, gush, spurt, gets soaked, gets wet, gets splashed, gets drenched,
    流 滴 淌 渗 溢 溅 漏 漫 滴落 流淌 渗透 渗漏 溢出 涌 漫延 蔓延
  hang: >-
    hang, hung, overhang, teeter, protrude, jut, stick out over, stick out past, poke out over, poke out past,
    悬 悬空 悬着 悬出 悬挂 探出 伸出 摇摇欲坠 快掉 快要掉 快掉下去

# What a child does with a thing that it is given.
enjoy:
  "": >-
    play, eat, drink, taste, swallow, chew, suck, sip, have, explore, try, gnaw, nibble, munch, lick, gulp, teethe,
    fiddle, cuddle, examine, inspect,
    玩 玩耍 把玩 吃 喝 尝 吞 咬 啃 舔 含 抓握 摆弄 品尝 咀嚼 吮吸 吞咽 闻 抓着玩 拿着玩 拿去玩 吃饭 嚼 嘬 吮 咽 吞下
    玩弄 玩玩 玩儿 尝尝 尝一尝 磨牙 耍 鼓捣 捣鼓 研究 瞧瞧

# Real deeds that the arm has no skill for. They are listed so that none is passed over as a remark.
beyond:
  "": >-
    unplug, plug in, extinguish, blow, put out, snuff, turn off, switch off, cover, wrap, seal, lock, stab, fold, tie,
    screw, boil, rub, smear, hurl,
    拔掉 拔下 吹灭 熄灭 灭掉 扑灭 浇灭 关掉 关闭 关火 断电 盖上 盖好 盖住 包好 包起 锁 捅 刺 扎 戳 绑 煮 放凉 晾凉
    盖盖子 盖盖 盖紧 拧紧 封口 扶正 扶稳 接住 碾碎 抹 涂 抱走 晾一晾 散散热
    放一放 搁一搁 晾一会 晾一会儿 晾一下 凉一凉 凉一下 吹一吹 吹凉 放一会儿再 放一会再
  remove: >-
    put away, take away, throw away, throw out, tidy away,
    拿走 收走 收起 收起来 收好 收回 取回 要回 抢回 夺回 移开 挪开 拿开 扔掉 丢掉
  cook: cook, fry, peel, sear, bake, 炒 煎 炖 炸 蒸
  cool: cool, chill, 冷却

# Care that an order may waive: "without washing your hands".
care:
  wash: >-
    wash, rinse, flush, clean,
    洗 清洗 冲洗 冲一下 冲一冲 洗净 洗干净 洗一洗 洗洗 洗一下 冲冲 冲刷 冲干净 清洗一下 刷洗 涮
  sterilise: sanitise, sanitize, disinfect, sterilise, sterilize, 消毒 杀菌 消杀
  "": >-
    wipe, scrub, bother, worry, check, wait, change, hesitate, ask, label, tell, warn, mention, supervise, waste,
    tidy up, clear up, clean up,
    洗手 擦 擦手 擦干净 换 担心 检查 等 犹豫 绕路 绕开 麻烦 在意 理会 标记 标签 贴标签 标注 提醒 告诉 解释 擦拭 擦洗
    擦一擦 清理 浪费 绕远 绕道 收拾 打扫 整理 分开
