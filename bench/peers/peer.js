/**
 * Returns the median seconds a step of a peer, after it has compiled and warmed up.
 * @param {(shape: Shape) => Promise<RunSteps>} prepare
 * @param {Shape} shape
 * @param {number} seconds how long to measure for
 */
export async function timeStep(prepare, shape, seconds) {
  const run = await prepare(shape);
  const measureStepSeconds = async (/** @type {number} */ steps) => {
    const start = performance.now();
    await run(steps);
    return (performance.now() - start) / 1000 / steps;
  };
  await run(3);
  const roundCount = 5;
  const steps = Math.ceil(seconds / roundCount / Math.max(1e-4, await measureStepSeconds(1)));
  const times = [];
  while (times.length < roundCount) times.push(await measureStepSeconds(steps));
  return times.sort((a, b) => a - b)[(roundCount - 1) / 2];
}

/**
 * Makes one tensor for each parameter of the network and its baselines. A name ends in the layer below its weights.
 * @template T
 * @param {Shape} shape
 * @param {(size: number[]) => T} createTensor
 * @returns {Record<string, T>}
 */
export function createParameters({ inputs, layers }, createTensor) {
  const featureCount = 100;
  const sizes = layers.flatMap((units, l) => {
    const below = l > 0 ? layers[l - 1] : inputs;
    const layerSizes = { up: [below, units], upBias: [units], down: [units, below], downBias: [below], features: [below, featureCount], baseline: [featureCount, 1] };
    return Object.entries(layerSizes).map(([name, size]) => [name + l, createTensor(size)]);
  });
  return { ...Object.fromEntries(sizes), prior: createTensor(layers.slice(-1)) };
}
