/**
 * For a class whose numbers are mostly small integers, but now and then large or infinite. V8 would lay such a field out
 * for integers, and at the first other number box them all and discard the code that reads them. A field that has once
 * held `undefined` keeps either kind as it is, so this makes one instance without the numbers.
 */
export function expectMixedNumbers(constructor: new (...parameters: never[]) => object): void {
  Reflect.construct(constructor, []);
}
