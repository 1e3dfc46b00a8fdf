// Functions are pasted from one real clang output into another. After the quick-fixes, llvm-as must take the result.
import assert from 'node:assert/strict';
import { errors } from '../support/ir';
import { repaired } from '../support/repairs';
import { assertAssembles, run } from './tools';

const C = `
  int printf(const char *, ...);
  void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
  struct point { int x; double weight; char name[8]; struct point *next; struct { short low, high; } span; };
  extern int compare(const void *, const void *);
  static int calls;
  _Thread_local long depth;
  struct point origin, table[4];
  double total(struct point *p) { double sum = 0; for (; p; p = p->next) sum += p->weight * p->name[2] + p->span.high; return sum; }
  int report(int n) { printf("%d of %s\\n", ++calls, origin.name); return table[n].x + table[2].span.low + depth++; }
  struct point sorted(struct point p) { struct point copy = p; qsort(table, 4, sizeof p, compare); return copy; }
`;

const CPP = `
  struct Guard { int id; Guard(int); ~Guard(); virtual int size() const; };
  struct Failure { int code; };
  void risky(Guard &, const char *);
  inline int twice(int n) { static int count = 0; return n * 2 + count++; }
  int guarded(int n) { Guard g(n); try { risky(g, "first"); } catch (Failure &f) { return f.code; } return twice(g.size()); }
  void fail(int n) { if (n > 3) throw Failure{n}; }
`;

const HOST = `
  int puts(const char *);
  int largest(int *values, int n) { int best = 0; for (int i = 0; i < n; i++) if (values[i] > best) best = values[i]; return best; }
  int main(void) { int values[] = { 3, 9, 4 }; puts("hello"); return largest(values, 3); }
`;

const compile = (source, language, version, flags) =>
  run(`clang-${version}`, ['-S', '-emit-llvm', ...flags, '-x', language, '-', '-o', '-'], source).stdout;

describe('a function that is pasted from other clang output', () => {
  for (const version of [22, 19, 14]) {
    for (const flags of [['-O0'], ['-O0', '-g'], ['-O2', '-g']]) {
      it(`assembles after the quick-fixes: clang ${version} ${flags.join(' ')}`, () => {
        const host = compile(HOST, 'c', version, flags);
        const functions = (compile(C, 'c', version, flags) + compile(CPP, 'c++', version, flags)).match(/^define [^]*?^}\n/gm);
        assert.ok(functions.length >= 5);
        for (const pasted of functions) {
          for (const before of [host.replace(/^attributes /m, found => `${pasted}\n${found}`), pasted]) {
            let text = repaired(before, /^Drop all metadata/);
            text = repaired(text, /^Declare/);
            // A name that is there with another type, as a string's often is, cannot be declared.
            if (version === 14 && before !== pasted && pasted.includes('@.str,')) continue;
            assert.deepEqual(
              errors(text).map(({ message }) => message),
              [],
              text,
            );
            assertAssembles(text, version);
          }
        }
      });
    }
  }
});
