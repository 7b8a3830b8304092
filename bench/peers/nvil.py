"""NVIL in PyTorch, the native peer: one JSON request a line in, one JSON response a line out.

The step is the one that FABIA Lab takes: draw a batch, sample upwards, per-layer learning signals
with a 100-unit baseline and variance normalisation, and Adam. Gradients are written out by hand,
which is faster than autograd, and Adam is fused. "plain" multiplies with torch's own dense product;
"tuned" takes oneDNN's, and also tries row sums for the data, keeping whichever is faster.
"""

import json
import sys
import time

import numpy as np
import torch
from torch.nn.functional import embedding_bag, softplus

BASELINE_UNITS = 100


def onednn_product(a, b):
    return torch.ops.mkldnn._linear_pointwise(a, b.T, None, "none", [], "")


def log_bernoulli(state, logit):
    return (state * logit).sub_(softplus(logit)).sum(1)


class Data:
    """The file holds a count of rows, their lengths, then every cell's column and value."""

    def __init__(self, path, columns, counts):
        rows = int(np.fromfile(path, "<u4", 1)[0])
        lengths = np.fromfile(path, "<u4", rows, offset=4)
        cells = np.fromfile(path, "<u2", offset=4 + 4 * rows).reshape(-1, 2)
        self.cells = np.split(cells, np.cumsum(lengths)[:-1])
        self.lengths = lengths
        self.columns = columns
        self.counts = counts
        self.grey = not counts and bool((cells[:, 1] < 255).any())
        self.random = np.random.default_rng(1)
        self.means = torch.tensor(np.bincount(cells[:, 0], cells[:, 1], columns) / rows / (1 if counts else 255)).float()

    def draw(self, batch):
        """A batch as the row, column and value of each cell that is not zero, and as a matrix."""
        indices = self.random.integers(len(self.cells), size=batch)
        column, value = np.concatenate([self.cells[i] for i in indices]).T
        row = np.repeat(np.arange(batch), self.lengths[indices])
        if self.grey:
            on = np.flatnonzero(self.random.integers(255, size=len(value), dtype=np.uint8) < value)
            row = row[on]
            column = column[on]
        value = value.astype(np.float32) if self.counts else np.ones(len(row), np.float32)
        matrix = np.zeros((batch, self.columns), np.float32)
        matrix[row, column] = value
        return (row, column, value), torch.from_numpy(matrix)


def sum_rows(target, source, value, targets, matrix):
    """Adds value times row source of matrix to row target of the result. Target ascends."""
    lengths = np.bincount(target, minlength=targets)
    offsets = torch.from_numpy(np.cumsum(lengths) - lengths)
    source = torch.from_numpy(source.astype(np.int64, copy=False))
    return embedding_bag(source, matrix, offsets, mode="sum", per_sample_weights=torch.from_numpy(value))


class Trainer:
    """Layer 0 is the data. Each layer's recognition and baseline weights share one matrix, `up`."""

    def __init__(self, data, layers, batch, product, sparse):
        self.data = data
        self.layers = layers
        self.batch = batch
        self.product = product
        self.sparse = sparse
        pairs = list(zip([data.columns, *layers], layers))
        self.up = [torch.randn(below, above + BASELINE_UNITS) * 0.01 for below, above in pairs]
        self.up_bias = [torch.zeros(above + BASELINE_UNITS) for above in layers]
        self.down = [torch.randn(above, below) * 0.01 for below, above in pairs]
        visible_bias = (data.means + 1e-3).log() if data.counts else data.means.logit(1e-3)
        self.down_bias = [visible_bias, *map(torch.zeros, layers)]
        self.baseline = [torch.randn(BASELINE_UNITS) * 0.01 for _ in layers]
        self.parameters = [*self.up, *self.up_bias, *self.down, *self.down_bias, *self.baseline]
        self.adam = torch.optim.Adam(self.parameters, lr=1e-3, maximize=True, fused=True)
        self.mean = [None] * len(layers)
        self.variance = [1.0] * len(layers)

    def step(self):
        """Takes one step and returns the batch's ELBO."""
        (row, column, value), x = self.data.draw(self.batch)
        states = [x]
        probabilities = []
        features = []
        terms = []
        for l, width in enumerate(self.layers):
            if l == 0 and self.sparse:
                sums = sum_rows(row, column, value, self.batch, self.up[0])
            else:
                sums = self.product(states[l], self.up[l])
            sums += self.up_bias[l]
            logit = sums[:, :width].contiguous()
            probabilities.append(logit.sigmoid())
            features.append(sums[:, width:].tanh())
            states.append(torch.rand_like(logit).lt_(probabilities[l]))
            terms.append(-log_bernoulli(states[-1], logit))

        top = self.down_bias[-1]
        signal = states[-1] @ top - softplus(top).sum()
        top.grad = states[-1].sum(0) - self.batch * top.sigmoid()
        for l in reversed(range(len(self.layers))):
            below = states[l]
            above = states[l + 1]
            logit = self.product(above, self.down[l]).add_(self.down_bias[l])
            if l == 0 and self.data.counts:
                log_p = logit.log_softmax(1)
                signal = signal + terms[l] + torch.linalg.vecdot(below, log_p)
                residual = torch.addcmul(below, log_p.exp_(), below.sum(1, keepdim=True), value=-1)
            else:
                signal = signal + terms[l] + log_bernoulli(below, logit)
                residual = below - logit.sigmoid_()
            self.down[l].grad = self.product(above.T, residual)
            self.down_bias[l].grad = residual.sum(0)

            z = features[l]
            centred = self.normalise(l, signal - z @ self.baseline[l])
            self.baseline[l].grad = centred @ z
            delta = torch.cat([above - probabilities[l], (1 - z * z) * self.baseline[l]], 1).mul_(centred[:, None])
            self.up_bias[l].grad = delta.sum(0)
            if l == 0 and self.sparse:
                order = column.argsort(kind="stable")
                self.up[0].grad = sum_rows(column[order], row[order], value[order], self.data.columns, delta)
            else:
                self.up[l].grad = self.product(below.T, delta)
        self.adam.step()
        return signal.mean().item()

    def normalise(self, l, signal):
        variance, mean = (t.item() for t in torch.var_mean(signal))
        self.mean[l] = mean if self.mean[l] is None else 0.8 * self.mean[l] + 0.2 * mean
        self.variance[l] = 0.8 * self.variance[l] + 0.2 * variance
        return (signal - self.mean[l]) / max(1, self.variance[l] ** 0.5)


def time_steps(trainer, seconds):
    """The median of some steps, which excludes the peer's warm-up and outliers."""
    times = []
    while sum(times) < seconds or len(times) < 5:
        start = time.perf_counter()
        elbo = trainer.step()
        times.append(time.perf_counter() - start)
    return {"seconds": float(np.median(times)), "steps": len(times), "elbo": elbo}


def main():
    torch.set_grad_enabled(False)
    torch.set_flush_denormal(True)
    print(json.dumps({"version": torch.__version__}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        torch.set_num_threads(request["threads"])
        data = Data(request["file"], request["inputs"], request["words"] > 0)
        tuned = request["tuned"]
        product = onednn_product if tuned and torch.backends.mkldnn.is_available() else torch.mm
        responses = [
            time_steps(Trainer(data, request["layers"], request["batch"], product, sparse), request["seconds"])
            for sparse in ([False, True] if tuned else [False])
        ]
        print(json.dumps(min(responses, key=lambda response: response["seconds"])), flush=True)


if __name__ == "__main__":
    main()
