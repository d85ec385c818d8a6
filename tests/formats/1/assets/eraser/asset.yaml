format: 1
english: eraser
chinese: 橡皮
aliases: [rubber]
properties: [flammable]
contents: null
fixed: false
round: false
