/** Long work that yields between its steps, so that a caller can pause or drop it. */
export type Steps<Result> = Generator<void, Result>;

/** Does all the steps now. */
export function completed<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
