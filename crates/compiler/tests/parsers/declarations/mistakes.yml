a: strng
b: [str, int]
c: enum(x, y)
d: {type: str, descripton: hi}
