import toy


class Positions(toy.Cell):
    def construct(self, x, index):
        half = index / 2
        return x + half.double()


class Memory(toy.Cell):
    def __init__(self):
        super().__init__()
        self.zeros = toy.Tensor([0.0] * 4)

    def construct(self, x):
        total = self.zeros.copy()
        total.numbers[0] += 1
        return x + total


class Block(toy.Cell):
    def __init__(self):
        super().__init__()
        self.scale = toy.Scale(4)
        self.positions = Positions()

    def construct(self, x, index):
        return self.positions(self.scale(x), index)


class Net(toy.Cell):
    def __init__(self):
        super().__init__()
        self.block = Block()
        self.memory = Memory()
        self.dropout = toy.Dropout()

    def construct(self, x, index):
        return self.dropout(self.memory(self.block(x, index)))
