// The step of jaxjs.js on TensorFlow.js's WebAssembly SIMD back end.
/* global tf */
import { createParameters } from "./peer.js";

/** @typedef {any} Tensor */

/**
 * @param {Tensor} state
 * @param {Tensor} logit
 */
const logBernoulli = (state, logit) => state.mul(logit).sub(logit.exp().add(1).log()).sum(1, true);

// The back end has its fast kernel only for products without transposition.
/**
 * @param {Tensor} a
 * @param {Tensor} b
 */
const outerSum = (a, b) => tf.matMul(a.transpose(), b);

/**
 * Returns the gradients of the loss, which is the negative ELBO.
 * @param {Record<string, Tensor>} p
 * @param {Tensor} x
 * @param {number[]} layers
 */
function computeGradients(p, x, layers) {
  const states = [x];
  const inferred = layers.map((_, l) => {
    const up = tf.matMul(states[l], p[`up${l}`]).add(p[`upBias${l}`]);
    const q = up.sigmoid();
    states.push(tf.randomUniform(q.shape).less(q).toFloat());
    return { up, q };
  });
  const top = states[layers.length];
  /** @type {Record<string, Tensor>} */
  const g = { prior: p.prior.sigmoid().sub(top).sum(0) };
  let elbo = logBernoulli(top, p.prior);
  for (let l = layers.length - 1; l >= 0; l--) {
    const [below, h, { up, q }, baseline] = [states[l], states[l + 1], inferred[l], p[`baseline${l}`]];
    const down = tf.matMul(h, p[`down${l}`]).add(p[`downBias${l}`]);
    const error = down.sigmoid().sub(below);
    const z = tf.matMul(below, p[`features${l}`]).tanh();
    elbo = elbo.add(logBernoulli(below, down)).sub(logBernoulli(h, up));
    const raw = elbo.sub(tf.matMul(z, baseline));
    const negatedSignal = raw.mean().sub(raw);
    const dUp = h.sub(q).mul(negatedSignal);
    const dz = negatedSignal.mul(baseline.transpose()).mul(tf.sub(1, z.square()));
    g[`up${l}`] = outerSum(below, dUp);
    g[`upBias${l}`] = dUp.sum(0);
    g[`down${l}`] = outerSum(h, error);
    g[`downBias${l}`] = error.sum(0);
    g[`features${l}`] = outerSum(below, dz);
    g[`baseline${l}`] = outerSum(z, negatedSignal);
  }
  return g;
}

/**
 * @param {Shape} shape
 * @returns {Promise<RunSteps>}
 */
export async function prepare(shape) {
  tf.wasm.setWasmPaths("node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  await tf.setBackend("wasm");
  const p = createParameters(shape, (size) => tf.variable(tf.randomNormal(size, 0, 0.01)));
  const x = tf.randomUniform([shape.batch, shape.inputs]).less(shape.density).toFloat();
  const adam = tf.train.adam(1e-3);
  const step = () =>
    adam.applyGradients(Object.entries(computeGradients(p, x, shape.layers)).map(([name, tensor]) => ({ name: p[name].name, tensor })));
  return (steps) => {
    for (let i = 0; i < steps; i++) tf.tidy(step);
    return p.upBias0.data();
  };
}
