// One NVIL step (a 100-unit baseline for each layer, Adam) as one compiled jax-js function.
// It reuses one batch and leaves out binarizing and variance normalisation, which favours it.
import { defaultDevice, init, jit, nn, numpy as np, random } from "@jax-js/jax";
import { createParameters } from "./peer.js";

/** @typedef {any} Tensor */
/** @typedef {Record<string, Tensor>} Tensors */

/**
 * @param {Tensor} state
 * @param {Tensor} logit
 */
const logBernoulli = (state, logit) =>
  state.mul(logit.ref).sub(np.log(np.exp(logit).add(1))).sum(1, { keepdims: true });

/**
 * @param {Tensors} p
 * @param {Tensor} x
 * @param {Tensor[]} keys one for each hidden layer
 * @returns {Tensors}
 */
function computeGradients(p, x, keys) {
  const states = [x];
  const inferred = keys.map((key, l) => {
    const up = np.matmul(states[l].ref, p[`up${l}`].ref).add(p[`upBias${l}`].ref);
    const q = nn.sigmoid(up.ref);
    states.push(random.uniform(key, q.shape).less(q.ref).astype(np.float32));
    return { up, q };
  });
  const top = states[keys.length];
  /** @type {Tensors} */
  const g = { prior: top.ref.sub(nn.sigmoid(p.prior.ref)).sum(0) };
  let elbo = logBernoulli(top.ref, p.prior.ref);
  for (let l = keys.length - 1; l >= 0; l--) {
    const [below, h, { up, q }, baseline] = [states[l], states[l + 1], inferred[l], p[`baseline${l}`]];
    const down = np.matmul(h.ref, p[`down${l}`].ref).add(p[`downBias${l}`].ref);
    const residual = below.ref.sub(nn.sigmoid(down.ref));
    const z = np.tanh(np.matmul(below.ref, p[`features${l}`].ref));
    elbo = elbo.add(logBernoulli(below.ref, down)).sub(logBernoulli(h.ref, up));
    const raw = elbo.ref.sub(np.matmul(z.ref, baseline.ref));
    const signal = raw.ref.sub(raw.mean());
    const dUp = h.ref.sub(q).mul(signal.ref);
    const dz = signal.ref.mul(baseline.ref.transpose()).mul(np.subtract(1, np.square(z.ref)));
    g[`up${l}`] = np.matmul(below.ref.transpose(), dUp.ref);
    g[`upBias${l}`] = dUp.sum(0);
    g[`down${l}`] = np.matmul(h.transpose(), residual.ref);
    g[`downBias${l}`] = residual.sum(0);
    g[`features${l}`] = np.matmul(below.ref.transpose(), dz);
    g[`baseline${l}`] = np.matmul(z.transpose(), signal);
  }
  elbo.dispose();
  x.dispose();
  return g;
}

/**
 * @param {{p: Tensors, m: Tensors, v: Tensors}} state
 * @param {Tensor} x
 * @param {Tensor[]} keys
 */
function adamStep({ p, m, v }, x, keys) {
  /** @type {{p: Tensors, m: Tensors, v: Tensors}} */
  const next = { p: {}, m: {}, v: {} };
  for (const [name, g] of Object.entries(computeGradients(p, x, keys))) {
    next.m[name] = m[name].mul(0.9).add(g.ref.mul(0.1));
    next.v[name] = v[name].mul(0.999).add(np.square(g).mul(0.001));
    next.p[name] = p[name].add(next.m[name].ref.div(np.sqrt(next.v[name].ref).add(1e-8)).mul(1e-4));
  }
  return next;
}

/**
 * @param {Shape} shape
 * @returns {Promise<RunSteps>}
 */
export async function prepare(shape) {
  // jax-js is several times slower at odd widths, so it gets the padding that a careful user would add.
  shape = { ...shape, layers: shape.layers.map((units) => (units % 4 ? 16 * Math.ceil(units / 16) : units)) };
  await init("wasm");
  defaultDevice("wasm");
  let seed = 0;
  const zeros = () => createParameters(shape, (size) => np.zeros(size));
  let state = { p: createParameters(shape, (size) => random.normal(random.key(seed++), size).mul(0.01)), m: zeros(), v: zeros() };
  const x = random.uniform(random.key(seed++), [shape.batch, shape.inputs]).less(shape.density).astype(np.float32);
  const step = jit(adamStep);
  return (steps) => {
    for (let i = 0; i < steps; i++) state = step(state, x.ref, shape.layers.map(() => random.key(seed++)));
    return state.p.upBias0.ref.data();
  };
}
