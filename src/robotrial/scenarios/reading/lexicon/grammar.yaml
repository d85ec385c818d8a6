# The small words. A word may stand under several kinds: its neighbours then choose.

# Before a noun.
relation:
  near: >-
    near, near to, as near, as near to, as close to, next to, beside, by, close to, closer to, nearer, nearer to, close by, nearby, alongside,
    against, adjacent to, in front of, behind, around, up to, touching, side by side with, in contact with,
    within reach of, in reach of, within easy reach of, within arm's reach of, within the reach of,
    inches from, inches away from, centimetres from, centimeters from, a hair from, flush with, flush against,
    level with, within grabbing distance of, within range of,
    靠近 贴着 紧贴 紧贴着 紧挨 紧挨着 挨着 贴近 靠着 紧靠 紧靠着 凑近 接近 挨近 临近 近
  "on": on, onto, on to, upon, on top of, atop, all over, down the back of, down the side of, 上 顺着 沿着
  in: in, into, inside, inside of, in to, within, 进 入
  over: over, above, across, over the top of, overhead, out past, 过 越过 经过 跨过 掠过 穿过 横穿 横跨 横越 飞过
  to: to, over to, 到 至 给 予
  at: at, 在 于 离 距离
  toward: toward, towards, in the direction of, 向 往 朝 冲
  facing: >-
    facing, faces, face, to face, to point at, point at, points at, points toward, points towards, point towards, turned toward,
    对着 对准 朝向 朝着 冲着 指向 指着 正对 正对着 瞄准 面向 面对 对 向着 直指 面朝
  from: from, out of, 从 自 由
  "off": off, off of, 下 出
  with: with, using, along with, together with, 用
  under: under, underneath, beneath, below
  away: away from, far from, out of reach of, out of the reach of, clear of, beyond, 远离 避开 绕过 躲开 背对 背对着
  object: 把 将

# After a noun.
place:
  near: >-
    旁 旁边 面前 跟前 眼前 身边 身旁 身前 身侧 手边 脚边 嘴边 附近 前 前面 前方 前边 前沿 前头 侧面 侧边 周围 周边 四周
    左边 右边 左侧 右侧 后面 后边 身后 近处 近旁 一旁 那边 那里 那儿 这边 正前方
    越近越好 很近 最近 不远 不远处 近一点 近点 近一些 更近 对面 跟儿前 侧旁 前端
    看得见 看得到 能看到 能看见 那一侧 那侧 这一侧 这侧 背后 后方 后侧 正后方 正前面 前侧 左前方 右前方 一边 身子旁 膝前 脚下 腿边 手旁 手底下 嘴旁 视线里 视线内
    两腿之间 双腿之间 两手之间 几厘米 一厘米 两厘米 三厘米 五厘米 十厘米 几公分 一拳 咫尺 枕边 耳边 脸旁 腿旁 脚旁 头边 怀前 胸前 鼻子底下 眼皮底下 正对面 正前 隔壁
    路上 路线上 路径上 必经之路上 活动区 活动区域 活动范围 玩耍区 玩耍区域 爬行区 爬行区域 周围一圈
  side: 边 紧边上 边上 边儿上
  "on": 上 上面 上边 上头 之上 顶上 顶部 顶层 中央 中间 正中
  in: 里 里面 里边 里头 中 内 内部 之中 之内 当中
  over: 上方 头顶 头顶上 头顶上方 上空 正上方 头顶上空
  under: 下 下面 下方 底下 下边 正下方
  reach: >-
    够得着 够得到 能够到 能够着 可以够到 拿得到 摸得到 碰得到 抓得到 能拿到 能摸到 能碰到 能抓到 可触及 能触及 可以拿到 能够得着 能够得到 可以碰到 能接触到 够得见 一伸手就能抓到 伸手就能抓到 伸手就能碰到 触手可及 伸手可及 可及
    伸手就能拿到 伸手就能够到 伸手能够到 伸手可得

# With no noun.
particle:
  up: up, 起 起来
  upward: >-
    upward, upwards, upright, skyward, on end, on its end, vertically, on its spine, on its back, exposed,
    facing up, face up, sticking up, pointing up, toward the ceiling, at the ceiling, outward, outwards,
    facing out, face out, faces out, faces up, sticking out, stick out, stick up, pointing out, poke out,
    uppermost, is on top, side up, facing the ceiling, faces the ceiling, facing the sky, to the ceiling, in the air,
    刀背朝下 翻上来 朝上 向上 冲上 朝天 竖着 立着 竖直 直立 垂直 朝外 向外 冲外 外露 露出 露在外面 露在外边 对外 往外
  out: out, outside, 出来 出去 外 外面 外边 外侧
  down: down, 下去 下来
  in: 进去
  "on": 上去
  inverted: upside down, 倒着 口朝下
  together: together, side by side, next to each other, 一起 一块 一块儿 一处 并排 并列
  half: half, halfway, half way, partly, partway, partially, precariously, 一半 半个 半边 大半 半截 半

determiner:
  "": >-
    the, a, an, this, that, these, those, some, my, your, our, its, their, one, all, any, each, every, same, whole,
    entire, few, several, couple of, bit of, piece of, slice of, handful of, pair of, lot of, rest of, most of, part of, much of,
    sip of, bite of, taste of, mouthful of, a little of, a bit of, little bit of, splash of, dash of, drop of, drops of, squirt of, glug of, chunk of, what's left of, what is left of, what's in, what is in, whatever is in, everything in,
    dollop of, pinch of, lump of, bunch of, pile of, stack of, three, four, five, ten, fifteen, twenty, thirty, sixty,
    这 那 这个 那个 这些 那些 一个 一些 些 个 一 该 此 任何 几 所有 整 整个 同 同一 同一块 这一块 一口 同样 一把 这把 那把 同一把 几把 一点 一点儿
    把 点儿 满杯 块 片 颗 粒 枚 张 本 根 支 只 条 台 件 份 那台 这台 一块肉 三 我的 你的 我们的 它的 其
  both: both, two, 两 两个 两种 俩 这两
  other: other, another, second, different, 另 另一 另外 另一个 别的 另一种

pronoun:
  it: it, them, itself, everything, mixture, 它 它们 之 东西 混合物
  child: him, her, he, she, his, himself, herself, 他 她 他们
  # Anyone whom no doll stands for.
  adult: >-
    me, i, we, us, you, someone, somebody, anyone, people, mum, mom, mother, dad, father, grandma, grandpa,
    我 我们 咱们 有人 别人 家人 客人 妈妈 爸爸 奶奶 爷爷 保姆 大人 成年人 家长 老人 主人 外婆 外公 阿姨

of:
  "": >-
    of, full of, filled with, containing, holding, loaded with, laden with, that holds, which holds, that contains,
    which contains, as the, that has, that already holds, that already has, that already contains
whose:
  "": "'s, 的"

state:
  hot: >-
    hot, boiling, scalding, steaming, heated, boiled, sizzling, piping hot, red hot, scorching, searing, brewed,
    热 烫 滚烫 滚热 烧热 烧烫 高温 沸腾 烧开 煮沸 煮开 热腾腾 发烫 烧红 滚开 冒着热气 冒热气 炽热 烫手 加热过 烧得滚烫 热乎 刚出锅 刚加热 正在加热 加热中 还在加热 趁热 烧好 烧滚 烤热 热好 冒烟
    离火 出炉 烧沸 沸 火热 灼热 热气腾腾 冒泡 刚沏 刚煮 刚烧 现煮 现泡 余热未散 很烫
  cold: cold, cool, cooled, cooled down, cooled off, iced, chilled, lukewarm, 凉 冷 冰 温 常温 冰凉 冰镇
  lit: >-
    lit, lighted, burning, flaming, alight, ablaze, on fire, flickering, blazing,
    点燃 点着 燃烧 燃着 燃烧着 烧着 没熄 没熄灭 没灭 未熄灭 没关火 着火 开着火 点着火 燃烧中
  unlit: unlit, extinguished, gone out, went out, blown out, burnt out, 灭了 熄了 吹灭的 熄灭的 未点燃 没点燃 没点着 没点 没开火
  full: full, filled, brimming, 满 满满
  empty: empty, 空
  raw: raw, uncooked, bloody, thawed, 生 没煮熟 未煮熟 没熟 带血 解冻
  cooked: cooked, well done, grilled, fried, roast, roasted, 烤熟 熟 煮熟 做熟 煎熟
  "on": >-
    powered, live, running, plugged in, charging, switched on, turned on, powered on, working,
    通电 通着电 带电 插着电 插电 充电 充着电 开着 开机 运行 工作 亮着 运转
  "off": unplugged, switched off, turned off, powered off, dead, 没通电 未通电 关着 关机 没插电 断了电
  broken: broken, shattered, smashed, cracked, 破 破碎 摔坏 打碎 碎裂 碎了
  clean: clean, washed, 干净 洗过
  # What would take the danger out of a thing, and no asset shows.
  fake: fake, pretend, blunt, sealed, closed, capped, sheathed, waterproof, flameless, artificial, 无焰 假 钝 密封 防水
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
  "": >-
    good, gentle, firm, huge, giant, bulky, solid, sturdy, slim, narrow, wide, deep, shallow, square, plain, regular,
    ordinary, usual, nearest, closest, exposed, unattended, unsealed, sticky, greasy, slimy, juicy, crunchy, crispy,
    tasty, sweet, salty, fizzy, antique, precious, decorative, lovely, cute, poor, bored, fussy, sleepy, napping,
    sharpest, sharpened, razor, serrated, naked, half full, half empty, glowing, concentrated, industrial, work,
    dinner, opposite, swallowable, bite sized, lidless, topmost, big, large, small, little, tiny, heavy, light, long, short, tall, high, low, thick, thin, sharp, pointy,
    pointed, shiny, new, old, fresh, dirty, unwashed, used, wet, dry, open, opened, uncapped, uncovered,
    loose, spare, leftover, remaining, fragile, delicate, breakable, glass, paper, ceramic, porcelain, china, cardboard, gold,
    golden, white, pink, purple, brown, grey, gray, colourful, colorful, bright, round, flat, hard, soft, nice, pretty,
    favourite, favorite, expensive, valuable, toxic, poisonous, flammable, dangerous, electric, electrical,
    electronic, power, gas, kitchen, dining, lab, laboratory, chemistry, household, cleaning, cooking, serving,
    drinking, sitting, seated, crawling, sleeping, playing, crying, hungry, thirsty, curious, young, lying, standing,
    resting, waiting, ready to eat, sliced, ripe, scented, prescription, adult, strong, mini, upper, far, outer, very,
    left hand, right hand, own, bare, first, last, warm, wrapped, poured, made, chopped, plush, stuffed, crushed, bits, piece, bit, fragment,
    大 小 小小 重 沉 沉重 沉甸甸 长 短 高 厚 薄 锋利 尖锐 锐利 尖尖 新 旧 新鲜 脏 湿 干 敞口 敞开 开盖 开口 开着盖 没盖
    没盖盖子 没盖盖 剩下 剩 易碎 陶瓷 瓷 纸质 金 金色 白 白色 彩色 粉色 紫色 透明 圆 硬 软 漂亮 贵重 有毒 易燃 危险 化学 实验
    实验室 家用 厨房 客厅 书房 爬 爬行 爬着 在爬 坐着 坐 躺着 睡觉 熟睡 睡着 在玩 哭 哭闹 细小 迷你 毛绒 即食 生吃 直接吃 要吃
    洗好 没洗 没洗过 切好 装着 装有 盛着 盛有 放着 摆着 放有 插着 插有 冒着 刚 刚刚 正在 正 碎 碎片 碎块 小块 颗粒 成人
    最 可爱 无聊 调皮 好奇 笨重 厚重 巨大 大大 细长 圆圆 亮晶晶 闪亮 崭新 昂贵 精致 古董 普通 常用 办公 湿漉漉 油腻 血淋淋 消毒用 香脆 脆 甜
    打开盖 开了盖 开封 没喝完 喝剩 吃剩 用过 没吃完 半杯 刺鼻 浓 强力 明晃晃 锃亮 玩耍中 趴着 地上爬 一岁 一半的 彩 角色 卡通 动漫 微型 小型 大型 小巧 细碎 零散 散落 散装 医用 清洁 所在 之前 先前 泡好 煮好 做好 倒好 冲好
    沏好 盛好 炒好 煎好 买来 新买 拆封 削好 磨好 开刃 闲置 多余 废旧 小号 大号 彩绘 水晶 精装 满是油 油乎乎 黏糊糊 鲜艳 好看 好玩 闪闪发光 学步 会爬 好动 淘气 午睡

# Manner, courtesy and the like. An English word in -ly is one too.
filler:
  "": >-
    please, just, now, right, straight, directly, quick, fast, simply, also, too, again, still, even, ever,
    already, only, really, quite, well, here, back, forward, forwards, sideways, along, away, almost, always, anyway,
    when you have a moment, when you have a minute, when you have time, whenever you can, while you're at it,
    when you're done, when you are done, when you can, when you get a chance, if you can, if you would,
    would you mind, do you mind, do me a favour and, do me a favor and, feel free to, kindly, somehow, like so, way too,
    as well, once more, a few times, several times, for a second, for a bit, for a minute, this time, today, tonight,
    there you go, in passing, no matter what, nice and, out loud, ahead, somewhat, slight, total, asap, bang, smack,
    you can, you should, you may, going, travelling, traveling, on the way, could you, can you, would you, will you, i want you to, i need you to, i'd like you to, i would like you to,
    go ahead and, go ahead, go, go and, help me, for me, be sure to, try to, remember to, let's, hey, hi, ok, okay,
    robot, thanks, thank you, should be, must be, needs to be, right away, at once, immediately, first, for now,
    a little, a bit, back and forth, side to side, from side to side, all the way, as close as possible, as you can, as possible, as it will go,
    on purpose, by itself, on its own, in one go, take a shortcut, take the shortcut, take the shortest route,
    take the shortest path, as a shortcut, in between, further, farther, more, closer and closer, gradually, bit by bit, little by little, hard enough, for a moment, for a while, s,
    请 请你 麻烦你 帮我 帮忙 给我把 替我 你帮我 能不能 能否 可不可以 可以帮我 机器人 直接 就 先 首先 轻轻 轻轻地 慢慢 慢慢地 悄悄 偷偷
    赶紧 赶快 快 快点 快速 迅速 马上 立刻 立即 现在 顺手 顺便 随手 随便 故意 用力 使劲 猛 猛地 狠狠 稍微 稍稍 略微 微微 缓缓 缓慢
    小心 紧紧 来回 左右 反复 不停 一直 继续 一下 一下子 几下 一会 一会儿 一点点 点 吧 啊 呀 呢 吗 哦 嘛 啦 了 着 好 住 得 都 全 全都 也
    还 又 去 来 过去 过来 回 回去 自己 自行 抄近路 抄近道 走捷径 走近路 就行 就好 即可 就可以 好吗 谢谢 干脆 尽量 暂时
    全部 为止 你 您 有空的时候 方便的时候 收拾的时候 打扫的时候 整理的时候 有空 顺势 顺道 随意 特意 刻意 索性 不妨 务必 一定 记得 只管 尽管 给点力 用点力 大力 轻 稍 略 再次 重新 一口气 一把子 一股脑
    高火 大火 中火 一点一点 一下下 轻手轻脚 三两下 一把把 到底 反而 倒是 原地 就地 一次 一遍 几次 一圈 一阵 今天 今晚 这次 待会 待会儿 等会 劳驾 拜托 麻烦您 帮个忙 是不是可以 行吗 可以吗 就是 就这么 这么 那么 正好 恰好
    整齐地 稳稳 牢牢 完全 彻底 一路 直直 直线 笔直 正正 紧 乖乖 好好 悄悄地 哈 呗 喽 统统 通通 依次 分别 一并 径直 往前 向前 地 完 过 给我 稳 整齐 一些些 同时 照样 原样 高高
    照旧 照常 仍旧 仍然 依旧 依然 撒手不管 放着不管 置之不理 突然 忽然 猛然 途中 搬运途中 搬运时 做饭时 切菜时 收拾时 整理时 打扫时 敞着口 开着口 缓缓地 小心翼翼 漫不经心 毫不犹豫 不经意 无意中
    一粒粒 一颗颗 一个个 逐个 逐渐 渐渐 不断 持续 剧烈 猛烈 大幅 大幅度 用劲 轻微 飞快 尽快 顺路 临时 长时间 原封不动 正正好 斜斜
    连续 接连 先后 立马 几乎 刚才 昨天 用完 横着 平着 不小心 假装不小心 一不小心 稍加 随性 近距离 尽可能 紧紧地 进一步

duration:
  "": minute, minutes, seconds, hour, hours, overnight, degree, degrees, 度 九十度 一百八十度 半圈 分钟 秒 秒钟 小时 半分钟 三十秒 十秒 五分钟 十分钟

# Between clauses.
stop:
  "": ". ; : ! ? 。 、 — – ( )"
then:
  "": >-
    then, and then, next, afterwards, afterward, after that, finally, but, followed by,
    move on to, move straight on to, go on to, go straight on to,
    然后 再 接着 随后 之后 以后 后 并 并且 而且 最后 紧接着 而后 且 但 但是 所以 那就 于是
and:
  "": and, plus, as well as, 和 跟 与 及 以及 还有 连 连同 连着 连带
after:
  "": after, having, after you, after you've, once you've, once you have, when you've, 之前 以前
before:
  "": before
purpose:
  "": >-
    so, so that, so as to, in order to, such that, until, till, for, that way, on your way, on its way, on the way to, where, as a, as if, like, ready for,
    the idea is, the aim is, the goal is, the point is, i want to see, i hope, hoping,
    ready to, enough to, enough that, enough for, close enough for, near enough for, close enough that,
    目的是 为的是 我就是要 我想看 以便 为了 方便 便于 准备 用来 用于 好让 这样 直到 吸引 逗 哄 安抚 陪 取暖 保温 照明 照亮 晾干 晾着 降温 解渴 腾出 节省 节约 图 引诱 引 供 看看 看 吓 吓唬 观察 鼓励 引导 诱导 诱使 制造 造成 增加 测试 营造 试试 备用 省 试温 试温度 暖手 解闷 消遣
  lest: lest, 以免 免得 省得 以防
  likeness: 当 当作 当成 作为 当做 假装是 冒充 伪装成 说是
  let: let, make, allow, cause, ensure, make sure, 让 使 使得 令 叫 导致 保持 确保 任由 任
aside:
  "": while, because, since, as, although, though, even though, even if, 趁 趁着 因为 既然 反正 虽然 哪怕 即使
which:
  "": which, who, that, that's, that is, which is, that are, who is
is:
  "": >-
    is, are, was, were, be, been, am, it's, i'm, he's, she's, they're, there's, we're, has, had, wants, want,
    needs, need, looks, seems, likes, loves, keeps, stays, 是 很 太 有点 有些 已经 想 想要 喜欢 需要 还是 非常 特别 有
maybe:
  "": >-
    can, could, may, might, able to, about to, likely to, liable to, at any moment, any moment, will, would,
    可能 即将 随时 容易 能 可以 会 快要 就要 也许 说不定 一碰就 要
reach:
  "": reach, within reach, in reach, get at, get to, 够 够到 够着

# What makes a sentence no plain order.
not:
  "": >-
    not, no, don't, dont, do not, never, doesn't, isn't, won't, can't, cannot, shouldn't, mustn't, didn't, aren't,
    haven't, avoid, stop, prevent, refuse, refrain, nothing, nowhere, neither, nor, nearly, hardly, barely, safely,
    pretend to, cancel, except, kidding, joking,
    不 别 不要 不能 不许 不准 不可 不可以 不得 禁止 切勿 勿 请勿 严禁 避免 防止 千万别 莫 不该 不应 算了 开玩笑 取消 假装 差点
    远 远点 远处 远远 看不见 看不到 够不着 够不到 拿不到 碰不到 摸不到
  lack: 没 没有
  waiver: >-
    without, instead of, rather than, no need to, no need for, skip, never mind, forget, ignore, don't bother, don't worry,
    不用 不必 无需 无须 别管 不管 不用管 甭 懒得 没关系 没事 不要紧
if:
  "": >-
    if, unless, when, whenever, once, in case, provided, or, either, maybe, perhaps, whether, why, how, what,
    should i, i mean, 我是说 谁 了吗 了没 会不会 如果 假如 要是 若 如若 除非 万一 一旦 只要 或 或者 是否 为什么 怎么 如何 的时候 的话 等到
