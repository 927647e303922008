a: "[{id: u32, tags: [str]?}]"
b: enum(x|y)
c: {type: float, default: 0.5}
d: {fields: {type: str}, optional: true}
