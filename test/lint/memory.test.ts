import { lint, loop, viaVariable, when } from './rows';

const copy = (to, from, size, name = 'memcpy') => `call void @llvm.${name}.p0.p0.i64(ptr ${to}, ptr ${from}, i64 ${size}, i1 false)`;
const gep = (name, base, offset, type = 'i8') => `%${name} = getelementptr inbounds ${type}, ptr ${base}, i64 ${offset}`;
const GET = linkage => `define ${linkage} i32 @get(ptr %a) { | ${viaVariable('b', 'ptr', '%a')} | %r = load i32, ptr %b`;

lint('null-access', {
  'a callee for which null is valid': [
    'call void @g(ptr null)',
    'define void @g(ptr %a) null_pointer_is_valid { | store i8 0, ptr %a | ret void | }',
  ],
  'a null in the text': '!store i8 0, ptr null',
  'a null in a variable': `${viaVariable('a', 'ptr', 'null')} | !%r = load i32, ptr %a`,
  'a field of null': `${viaVariable('a', 'ptr', 'null')} | ${gep('b', '%a', 8)} | !store i32 1, ptr %b`,
  'an element on the branch for null': `%n = icmp eq ptr %p, null | ${when('%n', `${gep('b', '%p', '%i')} | !store i8 1, ptr %b`)}`,
  'a null in a field': `store ptr null, ptr %p | %a = load ptr, ptr %p | !store i8 0, ptr %a`,
  'a field that may be written again': `store ptr null, ptr %p | store ptr %q, ptr %q | %a = load ptr, ptr %p | store i8 0, ptr %a`,
  'a null in a field, behind its check': `store ptr null, ptr %p | %a = load ptr, ptr %p | %some = icmp ne ptr %a, null | ${when('%some', '%b = load ptr, ptr %p | store i8 0, ptr %b')}`,
  'a null behind a check that is a call': [
    `${viaVariable('a', 'ptr', 'null')} | %some = call i1 @is_set(ptr %a) | ${when('%some', 'store i8 0, ptr %a')}`,
    'declare i1 @is_set(ptr)',
  ],
  'a null behind the check of something else': [
    `${viaVariable('a', 'ptr', 'null')} | %some = call i1 @is_set(ptr %p) | ${when('%some', '!store i8 0, ptr %a')}`,
    'declare i1 @is_set(ptr)',
  ],
  'an atomic update': '!%r = atomicrmw add ptr null, i32 1 monotonic',
  'a copy from null': `!${copy('%p', 'null', 4)}`,
  'null as a string': '!call i32 @puts(ptr null)',
  'null passed to a function that reads it': [`!call i32 @get(ptr null)`, `${GET('')} | ret i32 %r | }`],
  'null in a function that is passed nothing else': [`call i32 @get(ptr null)`, `${GET('internal')} ; ! | ret i32 %r | }`],
  'a null result': ['%a = call ptr @none() | !store i8 0, ptr %a', 'define ptr @none() { | ret ptr null | }'],
  'null for a reference': '!call void @use(ptr dereferenceable(4) null)',
  'a volatile store': 'store volatile i8 0, ptr null',
  'another address space': 'store i8 0, ptr addrspace(1) null',
  'null cast to another address space': '%a = addrspacecast ptr null to ptr addrspace(3) | store i8 0, ptr addrspace(3) %a',
  'a function in which null is valid': ['store i8 0, ptr null', '', 'null_pointer_is_valid'],
  'an address written as an offset from null': '%a = getelementptr i8, ptr null, i64 %i | store i8 0, ptr %a',
  'a copy of no bytes, or perhaps none': `${copy('%p', 'null', 0)} | ${copy('%p', 'null', '%i')}`,
  'an empty struct': 'store {} zeroinitializer, ptr null',
  'a guarded access': `${viaVariable('a', 'ptr', 'null')} | %n = icmp ne ptr %a, null | ${when('%n', 'store i8 0, ptr %a')}`,
  'code after an exit': `%n = icmp eq ptr %p, null | ${when('%n', 'call void @exit(i32 1) | store i8 0, ptr %p')}`,
  'code after a function of the file that exits': [
    'call void @die() | store i8 0, ptr null',
    'define void @die() { | call void @exit(i32 1) | ret void | }',
  ],
  'a variable that a callee may set':
    '%a = alloca ptr | store ptr null, ptr %a | call void @use(ptr %a) | %b = load ptr, ptr %a | store i8 0, ptr %b',
  'a variable that is set before a longjmp': `%a = alloca ptr | store ptr null, ptr %a | %j = call i32 @setjmp(ptr %q) | %again = icmp ne i32 %j, 0 | ${when('%again', '%b = load ptr, ptr %a | store i8 0, ptr %b')} | store ptr %p, ptr %a | call void @any()`,
  'an optional result that no caller wants': [
    'call void @compute(ptr null, i1 %c)',
    `define internal void @compute(ptr %out, i1 %wanted) { | ${when('%wanted', 'store i8 0, ptr %out')} | ret void | }`,
  ],
  'a callee that checks first': [
    'call void @checked(ptr null)',
    'define void @checked(ptr %a) { | call void @use(ptr %a) | store i8 0, ptr %a | ret void | }',
  ],
  'a weak callee': ['call i32 @get(ptr null)', `${GET('weak')} | ret i32 %r | }`],
  'a weak symbol': ['%r = load i32, ptr @maybe', '@maybe = extern_weak global i32'],
});

const INDEXED = `%a = alloca [4 x i32] | %in = icmp slt i64 %i, 4 | br i1 %in, label %low, label %high | low: | ret void | high:`;
lint('outside-alloca', {
  'a store over the end': `%a = alloca i32 | ${gep('b', '%a', 3)} | !store i16 0, ptr %b, align 1`,
  'a load before the start': `%a = alloca i32 | ${gep('b', '%a', -1)} | !%r = load i8, ptr %b`,
  'an index that is always too large': `${INDEXED} | ${gep('b', '%a', '%i', 'i32')} | !store i32 0, ptr %b | ret void`,
  'a pointer in a variable': `%a = alloca i32 | ${viaVariable('b', 'ptr', '%a')} | !store i64 0, ptr %b`,
  'a count in a variable': `${viaVariable('n', 'i64', 2)} | %a = alloca i32, i64 %n | ${gep('b', '%a', 8)} | !store i8 0, ptr %b`,
  'a string that does not fit': ['%a = alloca [5 x i8] | !call ptr @strcpy(ptr %a, ptr @hello)', 'declare ptr @strcpy(ptr, ptr)'],
  'too little room for a result': ['%a = alloca i32 | !call void @make(ptr sret(i64) %a)', 'declare void @make(ptr sret(i64))'],
  'too little room for a callee': ['%a = alloca i16 | store i16 0, ptr %a | !call i32 @get(ptr %a)', `${GET('')} | ret i32 %r | }`],
  'a template that checks its size with a call': [
    `%a = alloca i32 | %n = call i64 @size() | %wide = icmp ugt i64 %n, 4 | ${when('%wide', 'store i64 0, ptr %a')}`,
    'define linkonce_odr i64 @size() { | ret i64 4 | }',
  ],
  'the last bytes': `%a = alloca i32 | ${gep('b', '%a', 2)} | store i16 0, ptr %b`,
  'an index that may fit': `%a = alloca [4 x i32] | ${gep('b', '%a', '%i', 'i32')} | store i32 0, ptr %b`,
  'an offset that may wrap': `${INDEXED} | %b = getelementptr i32, ptr %a, i64 %i | store i32 0, ptr %b | ret void`,
  'a step out and back': `%a = alloca i32 | %b = getelementptr i8, ptr %a, i64 -4 | ${viaVariable('e', 'ptr', '%b')} | %g = getelementptr i8, ptr %e, i64 4 | store i32 0, ptr %g`,
  'an unknown count': `%a = alloca i32, i64 %i | ${gep('b', '%a', 400)} | store i8 0, ptr %b`,
  'a scalable vector': '%a = alloca <vscale x 8 x i8> | store <32 x i8> zeroinitializer, ptr %a',
  'a bounded copy of a string': [
    '%a = alloca [4 x i8] | call ptr @strncpy(ptr %a, ptr @hello, i64 4)',
    'declare ptr @strncpy(ptr, ptr, i64)',
  ],
  'a masked load':
    '%a = alloca i32 | %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %a, i32 4, <2 x i1> <i1 true, i1 false>, <2 x i32> %v)',
});

lint('outside-object', {
  'the end of a parameter that is a copy': ['ret void', 'define void @g(ptr byval(i16) %a) { | store i32 0, ptr %a ; ! | ret void | }'],
  'a store over the end of a global': '!store i64 0, ptr @var',
  'a heap object': `%a = call ptr @calloc(i64 2, i64 4) | ${gep('b', '%a', 8)} | !store i8 0, ptr %b`,
  'a size in a variable': `${viaVariable('n', 'i64', 4)} | %a = call ptr @malloc(i64 %n) | ${viaVariable('b', 'ptr', '%a')} | !store i64 0, ptr %b`,
  'an object from new': ['%a = call ptr @_Znwm(i64 4) | !store i64 0, ptr %a', 'declare ptr @_Znwm(i64) nobuiltin'],
  'an object from a wrapper': [
    '%a = call ptr @xmalloc(i64 4) | !store i64 0, ptr %a',
    `define ptr @xmalloc(i64 %n) { | %a = call ptr @malloc(i64 %n) | %no = icmp eq ptr %a, null | ${when('%no', 'call void @exit(i32 1)')} | ret ptr %a | }`,
  ],
  'a flexible array':
    '%a = call ptr @malloc(i64 64) | %b = getelementptr { i32, [0 x i32] }, ptr %a, i64 0, i32 1, i64 9 | store i32 0, ptr %b',
  'an object that has grown': '%a = call ptr @malloc(i64 4) | %b = call ptr @realloc(ptr %a, i64 8) | store i64 0, ptr %b',
  'globals whose size the linker decides': [
    ['@outside', '@tentative', '@replaceable', '@marker', '@placed'].map(name => `store i64 0, ptr ${name}`).join(' | '),
    '@outside = external global i8 | @tentative = common global i8 0 | @replaceable = weak global i8 0 | @marker = global [0 x i8] zeroinitializer | @placed = global i8 0, section "table"',
  ],
  'an allocator that promises only a least size': [
    '%a = call ptr @pool(i64 4) | store i64 0, ptr %a',
    'declare ptr @pool(i64) allocsize(0)',
  ],
  'a freestanding malloc': ['%a = call ptr @malloc(i64 4) | store i64 0, ptr %a', '', '"no-builtins"'],
});

lint('overlapping-copy', {
  'a shift by two bytes': `${gep('a', '%p', 2)} | !${copy('%a', '%p', 8)}`,
  'pointers in variables': `${viaVariable('a', 'ptr', '%p')} | ${gep('b', '%a', 4)} | !${copy('%p', '%b', 5)}`,
  'a copy onto itself': copy('%p', '%p', 8),
  neighbours: `${gep('a', '%p', 8)} | ${copy('%a', '%p', 8)}`,
  'a memmove': `${gep('a', '%p', 2)} | ${copy('%a', '%p', 8, 'memmove')}`,
  'an unknown length': `${gep('a', '%p', 2)} | ${copy('%a', '%p', '%i')}`,
});

const BUFFER = '%a = alloca [64 x i8], align 8';
lint('misaligned', {
  'an odd offset from an aligned parameter': [
    'ret void',
    'define void @g(ptr align 4 %a) { | %b = getelementptr i8, ptr %a, i64 1 | store i32 0, ptr %b, align 4 ; ! | ret void | }',
  ],
  'an odd offset from any other parameter': '%b = getelementptr i8, ptr %p, i64 1 | store i32 0, ptr %b, align 4',
  'an odd offset': `${BUFFER} | ${gep('b', '%a', 1)} | !store i16 0, ptr %b, align 2`,
  'the alignment of the type': `${BUFFER} | ${gep('b', '%a', 2)} | !store i32 0, ptr %b`,
  'every element': `${BUFFER} | ${gep('b', '%a', 4)} | ${gep('e', '%b', '%i', 'i64')} | !store i64 0, ptr %e, align 8`,
  'a stated lack of alignment': `${BUFFER} | ${gep('b', '%a', 1)} | store i16 0, ptr %b, align 1`,
  'an address that may be aligned': `%a = alloca [64 x i8], align 1 | ${gep('b', '%a', 1)} | store i16 0, ptr %b, align 2`,
  'an offset that may make up for it': `${BUFFER} | ${gep('b', '%a', 1)} | ${gep('e', '%b', '%i')} | store i16 0, ptr %e, align 2`,
  'a field of a packed struct': `%a = alloca <{ i8, i32 }>, align 8 | ${gep('b', '%a', 1)} | store i32 0, ptr %b, align 4`,
});

lint('constant-written', {
  'a store': '!store i8 0, ptr @one',
  'a string literal in a variable': `${viaVariable('a', 'ptr', '@hello')} | ${gep('b', '%a', '%i')} | !store i8 0, ptr %b`,
  'a copy': `!${copy('@hello', '%p', 2)}`,
  'a function': '!store i8 0, ptr @any',
  'a variable': 'store i8 0, ptr @var',
  'a pointer that may be to either': '%a = select i1 %c, ptr @one, ptr @var | store i8 0, ptr %a',
});

const FREE = 'call void @free(ptr %p)';
const RELEASE = `define void @release(ptr %a) { | %no = icmp eq ptr %a, null | br i1 %no, label %out, label %on | out: | ret void | on: | call void @free(ptr %a) | ret void | }`;
lint('use-after-free', {
  'a load': `${FREE} | !%r = load i32, ptr %p`,
  'a field, by way of variables': `${viaVariable('a', 'ptr', '%p')} | call void @free(ptr %a) | %b = load ptr, ptr %a.addr | ${gep('e', '%b', 8)} | !store i8 0, ptr %e`,
  'a free on each path': `br i1 %c, label %l, label %r | l: | ${FREE} | br label %j | r: | ${FREE} | br label %j | j: | !store i8 0, ptr %p`,
  'a delete behind its null check': [
    `%some = icmp ne ptr %p, null | ${when('%some', 'call void @_ZdlPv(ptr %p)')} | !store i8 0, ptr %p`,
    'declare void @_ZdlPv(ptr) nobuiltin',
  ],
  'the next node of a list': loop(
    'call void @free(ptr %n) | !%next = load ptr, ptr %n',
    '%n = phi ptr [ %p, %entry ], [ %next, %loop ] | ',
  ),
  'a pointer that is loaded again': '%a = load ptr, ptr @slot | call void @free(ptr %a) | %b = load ptr, ptr @slot | !store i8 0, ptr %b',
  'a string that is printed': [`${FREE} | !call i32 (ptr, ...) @printf(ptr @s, ptr %p)`, '@s = constant [3 x i8] c"%s\\00"'],
  'a free in a function of the file': ['call void @release(ptr %p) | !store i8 0, ptr %p', RELEASE],
  'a use in a function of the file': [`${FREE} | !call i32 @get(ptr %p)`, `${GET('')} | ret i32 %r | }`],
  'the cleanup after a release that throws': [
    'invoke void @release(ptr %p) to label %ok unwind label %pad | pad: | %e = landingpad { ptr, i32 } cleanup | store i8 0, ptr %p | br label %ok | ok:',
    RELEASE,
    'personality ptr @personality',
  ],
  'a free on one path': `${when('%c', FREE)} | store i8 0, ptr %p`,
  'a new object on each trip': loop('%a = call ptr @malloc(i64 4) | store i8 0, ptr %a | call void @free(ptr %a)'),
  'a variable that is given a new object': `${viaVariable('a', 'ptr', '%p')} | call void @free(ptr %a) | store ptr %q, ptr %a.addr | %b = load ptr, ptr %a.addr | store i8 0, ptr %b`,
  'a global that is given a new object':
    '%a = load ptr, ptr @slot | call void @free(ptr %a) | store ptr %q, ptr %p | %b = load ptr, ptr @slot | store i8 0, ptr %b',
  'a global that a call may set':
    '%a = load ptr, ptr @slot | call void @free(ptr %a) | call void @any() | %b = load ptr, ptr @slot | store i8 0, ptr %b',
  'a global that was set before the free':
    '%a = load ptr, ptr @slot | store ptr %q, ptr @slot | call void @free(ptr %a) | %b = load ptr, ptr @slot | store i8 0, ptr %b',
  'the next element on each trip': loop(
    `${gep('e', '%p', '%k', 'ptr')} | %a = load ptr, ptr %e | store i8 0, ptr %a | call void @free(ptr %a) | %n = add i64 %k, 1`,
    '%k = phi i64 [ 0, %entry ], [ %n, %loop ] | ',
  ),
  'a realloc that has failed': `%a = call ptr @realloc(ptr %p, i64 8) | %no = icmp eq ptr %a, null | ${when('%no', `store i8 0, ptr %p | ${FREE}`)}`,
  'the address alone': `${FREE} | call void @use(ptr %p) | %same = icmp eq ptr %p, %q`,
  'a release that counts references': [
    'call void @drop(ptr %p) | store i8 0, ptr %p',
    `define void @drop(ptr %a) { | %n = load i32, ptr %a | %last = icmp eq i32 %n, 1 | ${when('%last', 'call void @free(ptr %a)')} | ret void | }`,
  ],
  'an object that is constructed again in place': [
    'call void @_ZdlPvS_(ptr %p, ptr %p) | store i8 0, ptr %p',
    'declare void @_ZdlPvS_(ptr, ptr)',
  ],
});

lint('double-free', {
  'two frees': `${FREE} | !${FREE}`,
  'a realloc after a free': `${FREE} | !%a = call ptr @realloc(ptr %p, i64 8)`,
  'a free after a wrapper': [`call void @release(ptr %p) | !${FREE}`, RELEASE],
  'a free on each of two branches': `${when('%c', FREE)} | ${when('%d', FREE, 'other')}`,
  'a pointer that is set to null': `${viaVariable('a', 'ptr', '%p')} | call void @free(ptr %a) | store ptr null, ptr %a.addr | %b = load ptr, ptr %a.addr | call void @free(ptr %b)`,
  'a pointer that is known to be null': `%no = icmp eq ptr %p, null | ${when('%no', `${FREE} | ${FREE}`)}`,
});

lint('invalid-free', {
  'an alloca': '%a = alloca i32 | !call void @free(ptr %a)',
  'a string literal': `${viaVariable('a', 'ptr', '@hello')} | !call void @free(ptr %a)`,
  'the middle of an object': `%a = call ptr @malloc(i64 8) | ${gep('b', '%a', 4)} | !call void @free(ptr %b)`,
  'a header before the pointer': `${gep('a', '%p', -8)} | call void @free(ptr %a)`,
  'a small buffer behind its check': `%a = alloca i32 | ${viaVariable('b', 'ptr', '%a')} | %big = icmp ne ptr %b, %a | ${when('%big', 'call void @free(ptr %b)')}`,
  null: 'call void @free(ptr null)',
});

const [START, END] = ['start', 'end'].map(name => `call void @llvm.lifetime.${name}.p0(ptr %a)`);
lint('outside-lifetime', {
  'a store after the end': `%a = alloca i32 | ${START} | ${END} | !store i32 0, ptr %a`,
  'a pointer that outlives its scope': `%a = alloca i32 | %h = alloca ptr | ${START} | store ptr %a, ptr %h | ${END} | %b = load ptr, ptr %h | !store i32 0, ptr %b`,
  'a store before the start': `%a = alloca i32 | !store i32 0, ptr %a | ${START} | call void @use(ptr %a) | ${END}`,
  'a second life': `%a = alloca i32 | ${START} | ${END} | ${START} | store i32 0, ptr %a`,
  'a life on each trip': `%a = alloca i32 | ${loop(`${START} | store i32 0, ptr %a | ${END}`)}`,
  'a life that starts on an earlier trip': `%a = alloca i32 | ${loop(`${when('%d', 'store i32 0, ptr %a')} | ${START}`)}`,
  'an end on one path': `%a = alloca i32 | ${START} | ${when('%c', END)} | store i32 0, ptr %a`,
  'an end without a start': `%a = alloca i32 | store i32 0, ptr %a | ${END}`,
  'an end of a part': '%a = alloca i64 | call void @llvm.lifetime.end.p0(i64 4, ptr %a) | store i64 0, ptr %a',
});

const BRANCH = value => `%t = icmp eq i32 ${value}, 0 | ${when('%t', 'call void @any()', 'taken')}`;
lint('uninitialised', {
  'a branch': `%a = alloca i32 | !%r = load i32, ptr %a | ${BRANCH('%r')}`,
  'an address': '%a = alloca ptr | !%r = load ptr, ptr %a | store i8 0, ptr %r',
  'an index': `%a = alloca i64 | !%r = load i64, ptr %a | ${gep('b', '%p', '%r')} | store i8 0, ptr %b`,
  'a divisor': '%a = alloca i32 | !%r = load i32, ptr %a | %s = sdiv i32 %x, %r',
  'a noundef argument': '%a = alloca i32 | !%r = load i32, ptr %a | %s = add i32 %r, 1 | call void @need(i32 %s)',
  'a branch in a function of the file': [
    '%a = alloca i32 | !%r = load i32, ptr %a | call void @g(i32 %r)',
    `define void @g(i32 %n) { | ${BRANCH('%n')} | ret void | }`,
  ],
  'a noundef load': ['%a = alloca i32 | !%r = load i32, ptr %a, !noundef !0', '!0 = !{}'],
  'the first of two copies': `%a = alloca i32 | !%r = load i32, ptr %a | ${viaVariable('s', 'i32', '%r')} | ${BRANCH('%s')}`,
  'a store on a branch that is never taken': `%a = alloca i32 | ${when('false', 'store i32 0, ptr %a')} | !%r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a sum without a start': `%a = alloca i32 | ${loop('!%r = load i32, ptr %a | %s = add i32 %r, %x | store i32 %s, ptr %a')} | %e = load i32, ptr %a | call void @need(i32 %e)`,
  'a new lifetime': `%a = alloca i32 | ${START} | store i32 0, ptr %a | ${END} | ${START} | !%r = load i32, ptr %a | ${BRANCH('%r')}`,
  'the other field of a heap object': `%m = call ptr @malloc(i64 8) | ${viaVariable('a', 'ptr', '%m')} | store i32 0, ptr %a | ${gep('b', '%a', 4)} | !%r = load i32, ptr %b | ${BRANCH('%r')}`,
  'a variable that is let out only later': `%a = alloca i32 | !%r = load i32, ptr %a | ${BRANCH('%r')} | call void @use(ptr %a)`,
  'any element of an array': `%a = alloca [4 x i32] | ${gep('b', '%a', '%i', 'i32')} | !%r = load i32, ptr %b | ${BRANCH('%r')}`,
  'a comparison that its bits decide': `%a = alloca i8 | !%r = load i8, ptr %a | %w = zext i8 %r to i32 | %t = icmp slt i32 %w, 255 | ${when('%t', 'call void @any()')}`,
  'a comparison that holds for every byte': `%a = alloca i8 | %r = load i8, ptr %a | %w = zext i8 %r to i32 | %t = icmp slt i32 %w, 256 | ${when('%t', 'call void @any()')}`,
  'a comparison that fails for every signed byte': `%a = alloca i8 | %r = load i8, ptr %a | %w = sext i8 %r to i32 | %t = icmp sgt i32 -128, %w | ${when('%t', 'call void @any()')}`,
  'a value that is only copied': '%a = alloca i32 | %r = load i32, ptr %a | store i32 %r, ptr %p | ret i32 %r',
  'a store on one path': `%a = alloca i32 | ${when('%c', 'store i32 0, ptr %a')} | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a store on an earlier trip': `%a = alloca i32 | ${loop(`${when('%d', '%r = load i32, ptr %a | call void @need(i32 %r)')} | store i32 %x, ptr %a`)}`,
  'a heap store on an earlier trip': `%a = call ptr @malloc(i64 4) | ${loop(`${when('%d', '%r = load i32, ptr %a | call void @need(i32 %r)')} | store i32 %x, ptr %a`)}`,
  'a bit-field that has been set': `%a = alloca i32 | %old = load i32, ptr %a | %rest = and i32 %old, -2 | %new = or i32 %rest, 1 | store i32 %new, ptr %a | %r = load i32, ptr %a | %bit = and i32 %r, 1 | ${BRANCH('%bit')}`,
  'a bit-field that has been cleared': `%a = alloca i32 | %old = load i32, ptr %a | %rest = and i32 %old, -2 | store i32 %rest, ptr %a | %r = load i32, ptr %a | %bit = and i32 %r, 1 | ${BRANCH('%bit')}`,
  'another member of a union': `%a = alloca i32 | store i8 1, ptr %a | %r = load i32, ptr %a | %low = and i32 %r, 255 | ${BRANCH('%low')}`,
  'a bit-field that is set by adding': `%a = alloca i32 | %old = load i32, ptr %a | %rest = and i32 %old, -2 | %new = add i32 %rest, 1 | %bit = and i32 %new, 1 | ${BRANCH('%bit')}`,
  'a payload behind its tag': `%a = alloca [2 x i32] | store i32 0, ptr %a | %tag = load i32, ptr %a | %some = icmp ne i32 %tag, 0 | ${when('%some', `${gep('b', '%a', 4)} | %r = load i32, ptr %b | call void @need(i32 %r)`)} | call void @use(ptr %a)`,
  'a frozen value': `%a = alloca i32 | %r = load i32, ptr %a | %s = freeze i32 %r | ${BRANCH('%s')}`,
  'a value that is not selected': `%a = alloca i32 | %r = load i32, ptr %a | %s = select i1 %c, i32 %r, i32 0 | ${BRANCH('%s')}`,
  'a variable that a callee fills': `%a = alloca i32 | call void @use(ptr %a) | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a variable that another thread fills': `%a = alloca i32 | store atomic ptr %a, ptr @slot release, align 8 | %r = load atomic i32, ptr %a acquire, align 4 | ${BRANCH('%r')}`,
  'a store through an integer': `%a = alloca i32 | %n = ptrtoint ptr %a to i64 | %b = inttoptr i64 %n to ptr | store i32 0, ptr %b | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a store through a variable that may hold the address': `%a = alloca i32 | %h = alloca ptr | store ptr %p, ptr %h | ${when('%c', 'store ptr %a, ptr %h')} | %b = load ptr, ptr %h | store i32 0, ptr %b | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a store through a copy of the variable': `%a = alloca i32 | %h = alloca ptr | %k = alloca ptr | store ptr %a, ptr %h | ${copy('%k', '%h', 8)} | call void @use(ptr %k) | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'zeroed memory': `%a = call ptr @calloc(i64 1, i64 4) | %r = load i32, ptr %a | ${BRANCH('%r')}`,
  'a store before a longjmp': `%a = alloca i32 | %j = call i32 @setjmp(ptr %q) | %again = icmp ne i32 %j, 0 | ${when('%again', '%r = load i32, ptr %a | call void @need(i32 %r)')} | store i32 0, ptr %a | call void @any()`,
  'a result that an invoke fills before it throws': [
    `%a = alloca i32 | invoke void @use(ptr %a) to label %ok unwind label %pad | pad: | %e = landingpad { ptr, i32 } cleanup | %r = load i32, ptr %a | call void @need(i32 %r) | br label %ok | ok:`,
    '',
    'personality ptr @personality',
  ],
});

lint('undefined-value', {
  'a branch on undef': '!br i1 undef, label %a, label %a | a:',
  'poison as an address': '!store i8 0, ptr poison',
  'an undef divisor': '!%r = udiv i32 %x, undef',
  'an undef lane of a divisor': '!%r = udiv <2 x i32> %v, <i32 1, i32 undef>',
  'poison that is computed on': '%a = and i32 poison, %x | !call void @need(i32 %a)',
  'an undef that was stored': `${viaVariable('a', 'i32', 'undef')} | !call void @need(i32 %a)`,
  "LLVM's mark for unreachable code": 'store i1 true, ptr poison | store i8 0, ptr null',
  'an undef that is masked off': '%a = and i32 undef, 0 | call void @need(i32 %a)',
  'a vector that is filled in':
    '%a = insertelement <1 x i32> poison, i32 %x, i64 0 | %b = extractelement <1 x i32> %a, i64 0 | call void @need(i32 %b)',
  'an argument without noundef': 'call void @use(ptr undef)',
});

lint('returned-stack', {
  'an alloca': '%a = alloca i32 | !ret ptr %a',
  'a field, by way of a variable': `%a = alloca i32 | ${gep('b', '%a', 2)} | ${viaVariable('e', 'ptr', '%b')} | !ret ptr %e`,
  'a pointer that may be another': '%a = alloca i32 | %b = select i1 %c, ptr %a, ptr %p | ret ptr %b',
  'a coroutine': ['%a = alloca i32 | ret ptr %a', '', 'presplitcoroutine'],
});

lint('tail-call-stack', {
  'an alloca': '%a = alloca i32 | !tail call void @use(ptr %a)',
  'a plain call': '%a = alloca i32 | call void @use(ptr %a)',
  'a copy': ['%a = alloca i32 | tail call void @take(ptr byval(i32) %a)', 'declare void @take(ptr byval(i32))'],
  'an address that is not read': '%a = alloca i32 | tail call void @use(ptr readnone %a)',
});

lint('alloca-in-loop', {
  'a variable': loop('!%a = alloca i32 | call void @use(ptr %a)'),
  'an array of variable length': loop('!%a = alloca i32, i64 %i | call void @use(ptr %a)'),
  'a stack that is restored': loop('%s = call ptr @llvm.stacksave.p0() | %a = alloca i32 | call void @llvm.stackrestore.p0(ptr %s)'),
  'a call to alloca in C': loop('%a = alloca i8, i64 %i | call void @use(ptr %a)'),
  'a list on the stack': loop('%a = alloca ptr | store ptr %head, ptr %a', '%head = phi ptr [ null, %entry ], [ %a, %loop ] | '),
  'a loop that never goes round': 'br label %l | l: | %a = alloca i32 | br i1 false, label %l, label %done | done:',
  'a block that ends the program': loop(when('%d', '%a = alloca i32 | call void @use(ptr %a) | call void @exit(i32 1)')),
  'a block outside any loop': when('%c', '%a = alloca i32'),
});
