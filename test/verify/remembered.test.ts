// The verifier remembers some of its verdicts. Each test has a place where one must not be used.
import assert from 'node:assert/strict';
import { allReports } from '../../server/src/document/reports';
import { changeOf, check, ir, open } from '../support/ir';

function codesAfterEdit(fixture, needle, replacement) {
  const text = ir(fixture),
    document = open(text, '');
  assert.deepEqual(allReports(document), []);
  document.edit([changeOf(text, needle, replacement)]);
  document.work();
  return allReports(document).map(({ code }) => code);
}

describe('remembered verdicts', () => {
  it('judge a shared list of attributes for each type and position', () =>
    check(
      `
    declare void @a(ptr noundef nonnull)
    declare void @b(i32 noundef nonnull) ; => verify/attribute
    declare void @c(ptr nest)
    declare void @d(ptr nest, ptr nest) ; => verify/attribute`,
      '',
    ));

  it('judge a group for each signature', () =>
    check(
      `
    declare ptr @a(i64) #0
    declare ptr @b(ptr) #0 ; => verify/attribute
    attributes #0 = { allocsize(0) }`,
      '',
    ));

  it('judge a range for each type', () =>
    check(
      `
    define void @f(ptr %p) {
      %a = load i8, ptr %p, !range !0
      %b = load i16, ptr %p, !range !0 ; => verify/metadata
      ret void
    }
    !0 = !{i8 0, i8 2}`,
      '',
    ));

  it('judge an edited group again', () =>
    assert.deepEqual(codesAfterEdit('declare void @f() #0\nattributes #0 = { noinline }', 'noinline', 'optnone'), ['verify/attribute']));

  it('miss a node that is taken from among the others', () =>
    assert.deepEqual(codesAfterEdit('!0 = !{!1}\n!1 = !{}\n!2 = !{}\n', '!1 = !{}\n', ''), ['verify/undefined-metadata']));
});
