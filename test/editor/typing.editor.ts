import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { eventually, useVsCode } from './vscode';

const PRINTING = '@format = constant [4 x i8] c"%d\\0A\\00"\ndeclare i32 @printf(ptr, ...)\n\n';

const LOOP = `define i32 @main() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %total, %i
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, 10
  br i1 %more, label %loop, label %end

end:
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}`;

const BRANCH = 'define void @f(i1 %c) {\nentry:\n  br label %while.cond\nbody:\n  ret void\nwhile.cond:\n  ; here\n}\n';

const STORES = `@g = global i32 0

define i32 @f(i32 %x) {
  store i32 1, ptr @g
  store i32 2, ptr @g
  store i32 3, ptr @g
  store i32 %x, ptr @g
  ret i32 %x
}
`;

/** Functions with two things to fix each, and every line laid out wrongly. */
const MANY = Array.from(
  { length: 1200 },
  (_, i) =>
    `define i32 @f${i}(i32 %0,ptr %p) {\nstore i32 0,ptr %p\n%2 = add i32 %0,0\n%3 = mul i32 %2,%2\nstore i32 %3,ptr %p\nret i32 %3\n}\n`,
).join('\n');

describe('typing in VS Code, with default settings', () => {
  const code = useVsCode(() => ({
    'loop.ll': PRINTING,
    'branch.ll': BRANCH,
    'row.ll': STORES,
    'comment.ll': STORES,
    'fix-all.ll': MANY,
    'format.ll': MANY,
  }));
  async function type(text) {
    for (const key of text) {
      // VS Code indents only once it has coloured the lines before, which it does 50 ms after an edit.
      if (key === ':' || key === '\n') await code.page.evaluate(() => new Promise(resolve => setTimeout(resolve, 100)));
      await code.page.keyboard.type(key);
    }
  }
  const press = key => code.page.keyboard.press(key);
  const suggestion = text => code.page.locator('.suggest-widget.visible .monaco-list-row.focused', { hasText: text });

  /** Types the start of a word, and accepts the first suggestion with Tab once that is `word`. */
  async function complete(start, word) {
    await type(start);
    await suggestion(word).waitFor();
    await press('Tab');
  }

  it('takes a function with a loop key by key, and lli runs it', async () => {
    await code.open('loop.ll');
    await code.status.waitFor();
    await code.goTo(4);
    await complete('def', 'define');
    // Nothing here types an indent, or the brace that the editor closes by itself.
    await type(' i32 @main() {\nentry:\nbr label %loop\n\nloop:\n%i = ');
    await complete('ph', 'phi');
    await type(' i32 [ 1, %entry ], [ %next, %loop ]\n%total = phi i32 [ 0, %entry ], [ %sum, %loop ]\n%sum = add i32 ');
    await complete('%to', '%total');
    await type(', %i\n%next = add i32 %i, 1\n%more = ');
    await complete('ic', 'icmp');
    await type(' sle i32 %next, 10\nbr i1 %more, label %loop, label %end\n\nend:\n');
    await complete('ca', /^call(?!br)/);
    await type(' i32 ');
    await complete('@pr', '@printf');
    await type('(ptr @format, i32 ');
    await complete('%su', '%sum');
    await type(')\nret i32 0');
    await code.status.getByText('0 errors').waitFor();
    const text = await code.save('loop.ll');
    assert.equal(text, PRINTING + LOOP);
    assert.equal(execFileSync('lli-22', { input: text, encoding: 'utf8' }), '55\n');
  });

  it('keeps a label that is not defined yet when Enter follows it', async () => {
    await code.open('branch.ll');
    await code.status.waitFor();
    await code.goToText('branch.ll', '; here', 0);
    await press('Shift+End');
    await type('br i1 %c, label %body, label %e');
    await code.page.locator('.suggest-widget.visible .monaco-list-row').first().waitFor();
    await type('nd\nend:\nret void');
    assert.equal(await code.save('branch.ll'), BRANCH.replace('; here', 'br i1 %c, label %body, label %end\nend:\n  ret void'));
  });

  it('applies one fix after another in a saved file, and has the findings back after undo and redo', async () => {
    const warned = () => code.lines().then(lines => lines.filter(line => line.squiggles.includes('warning')).map(line => line.text));
    const seesDead = (...values) =>
      eventually(async () =>
        assert.deepEqual(
          await warned(),
          values.map(value => `store i32 ${value}, ptr @g`),
        ),
      );
    await code.open('row.ll');
    await seesDead(1, 2, 3);
    for (const left of [[2, 3], [3], []]) {
      await code.goTo(4, 4);
      await code.quickFix('Remove dead store');
      await seesDead(...left);
    }
    await press('Control+z');
    await seesDead(3);
    await press('Control+z');
    await seesDead(2, 3);
    await press('Control+Shift+z');
    await seesDead(3);
    assert.equal(code.read('row.ll'), STORES);
    assert.equal(await code.save('row.ll'), STORES.replace(/ {2}store i32 [12].*\n/g, ''));
  });

  it('keeps the findings while a comment is typed, and says that new ones wait for a save', async () => {
    await code.open('comment.ll');
    await code.status.getByText('3 findings').waitFor();
    await code.goToText('comment.ll', 'ret i32 %x', 10);
    await type(' ; the result');
    await code.status.getByText(/3 findings.*save to update/).waitFor();
    await code.sees(/store i32 1,/, 'warning');
    await code.save('comment.ll');
    await eventually(async () => assert.doesNotMatch(await code.status.innerText(), /save/));
  });

  for (const [name, command, line] of [
    ['fix-all.ll', 'Fix All', '%2 = mul i32 %0,%0'],
    ['format.ll', 'Format Document', '  %3 = mul i32 %2, %2'],
  ]) {
    it(`keeps the cursor's place through a large ${command}`, async () => {
      await code.open(name);
      await code.status.getByText('findings').waitFor();
      await code.goTo(900 * 8 + 4, 6);
      await code.pick(`>${command}`, new RegExp(`^${command}(?! With)`));
      await code.page.locator('.tab.active.dirty').waitFor();
      const lines = (await code.save(name)).split('\n'),
        expected = lines.indexOf(
          line,
          lines.findIndex(text => text.includes('@f900(')),
        );
      await eventually(async () => assert.deepEqual(await code.cursor(), [expected + 1, line.indexOf('mul') + 1]));
    });
  }
});
