// The peers are installed only for a benchmark, so the type check must do without their declarations.
declare module "@jax-js/jax";

interface Shape {
  inputs: number;
  layers: number[];
  batch: number;
  density: number;
}

/** Takes that many NVIL steps and waits for their result. */
type RunSteps = (steps: number) => Promise<unknown>;

declare const tf: any;
