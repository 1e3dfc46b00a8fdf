import { lint, viaVariable, when } from './rows';

const DIVIDE = 'define i32 @divide(i32 %a, i32 %b) { | %r = sdiv i32 %a, %b | ret i32 %r | }';

lint('division-by-zero', {
  'a zero in the text': '!%r = urem i32 %x, 0',
  'a zero in a variable': `${viaVariable('z', 'i32', 0)} | !%r = sdiv i32 %x, %z`,
  'the branch for zero': `%z = icmp eq i32 %x, 0 | ${when('%z', '!%r = sdiv i32 1, %x')}`,
  'one lane': '!%r = udiv <2 x i32> %v, <i32 1, i32 0>',
  'a zero passed to a function that divides': ['!%r = call i32 @divide(i32 %x, i32 0)', DIVIDE],
  'a zero dividend': ['%r = udiv i32 0, %x | %s = call i32 @divide(i32 0, i32 %x)', DIVIDE],
  'a guarded division': `${viaVariable('z', 'i32', 0)} | %ok = icmp ne i32 %z, 0 | ${when('%ok', '%r = sdiv i32 %x, %z')}`,
  'a float': '%r = fdiv double 1.0, 0.0',
});

lint('division-overflow', {
  'the lowest number by -1': '!%r = sdiv i8 -128, -1',
  variables: `${viaVariable('a', 'i8', -128)} | !%r = srem i8 %a, -1`,
  'an unsigned division': '%r = udiv i8 -128, -1',
});

lint('oversized-shift', {
  'the width': '!%r = shl i32 %x, 32 | ret i32 %r',
  'a result that is not used yet': '!%r = shl i32 %x, 32',
  'an amount that is always too large': `%big = icmp ugt i32 %x, 31 | ${when('%big', '!%r = lshr i32 1, %x | store i32 %r, ptr %p')}`,
  'a shift that is always chosen': '!%a = shl i32 %x, -1 | %r = select i1 true, i32 %a, i32 0 | ret i32 %r',
  'a shift that is never chosen': '%a = shl i32 %x, -1 | %r = select i1 true, i32 0, i32 %a | ret i32 %r',
  'a shift that may not be chosen': '%a = shl i32 %x, 32 | %b = or i32 %a, 1 | %r = select i1 %c, i32 0, i32 %b | ret i32 %r',
  'a frozen shift': '%a = shl i32 %x, 32 | %r = freeze i32 %a | ret i32 %r',
  'one lane': '%r = shl <2 x i32> %v, <i32 1, i32 32> | ret <2 x i32> %r',
});

lint('missing-lane', {
  'the lane after the last': '!%r = extractelement <2 x i32> %v, i32 2 | ret i32 %r',
  'the last lane': '%r = extractelement <2 x i32> %v, i32 1 | ret i32 %r',
  'a scalable vector': '%r = extractelement <vscale x 2 x i32> zeroinitializer, i32 9 | ret i32 %r',
});

lint('always-poison', {
  'a signed overflow': '!%r = add nsw i8 127, 1 | ret i8 %r',
  'an overflow of a variable': `${viaVariable('a', 'i8', 127)} | !%r = add nsw i8 %a, 1 | ret i8 %r`,
  'a float that does not fit': '!%r = fptosi double 300.0 to i8 | ret i8 %r',
  'a sum that may wrap': '%r = add nuw i8 127, 1 | ret i8 %r',
  'poison that is written out': '%r = add nsw i8 poison, 1 | ret i8 %r',
});

const returning = (attributes, type, value) => `define ${attributes} ${type} @g() { | ret ${type} ${value} | }`;

lint('broken-nonnull', {
  'an argument': '!call void @use(ptr nonnull null)',
  'a parameter': [`${viaVariable('a', 'ptr', 'null')} | !call void @g(ptr %a)`, 'declare void @g(ptr nonnull)'],
  'a result': ['call void @any()', returning('nonnull', 'ptr', 'null ; !')],
  'a load': ['%a = alloca ptr | store ptr null, ptr %a | !%r = load ptr, ptr %a, !nonnull !0', '!0 = !{}'],
  'a pointer that may be null': '%a = select i1 %c, ptr null, ptr %p | call void @use(ptr nonnull %a)',
});

lint('broken-range', {
  'an argument': '!call void @need(i32 range(i32 0, 10) 12)',
  'a range that lies outside': '%a = or i32 %x, 16 | !call void @need(i32 range(i32 0, 10) %a)',
  'a result': ['call void @any()', returning('range(i8 0, 2)', 'i8', '2 ; !')],
  'a load': ['%a = alloca i8 | store i8 2, ptr %a | !%r = load i8, ptr %a, !range !0', '!0 = !{i8 0, i8 2}'],
  'a range that wraps': 'call void @need(i32 range(i32 10, 3) 12)',
  'an unknown value': 'call void @need(i32 range(i32 0, 10) %x)',
});

lint('broken-noreturn', {
  'a return': ['call i32 @puts(ptr @hello) | !ret void', '', 'noreturn'],
  'a return after an exit': ['call void @exit(i32 0) | ret void', '', 'noreturn'],
  'a return after an endless loop': ['br label %l | l: | br i1 true, label %l, label %out | out: | ret void', '', 'noreturn'],
});

const taking = (parameter, body) => ['call void @any()', `define void @g(${parameter} %a) { | ${body} | ret void | }`];
lint('broken-readonly', {
  'a store': taking('ptr readonly', `${viaVariable('b', 'ptr', '%a')} | store i8 0, ptr %b ; !`),
  'a load through readnone': taking('ptr readnone', '%r = load i8, ptr %a ; !'),
  'a load': taking('ptr readonly', '%r = load i8, ptr %a'),
  'a store through a pointer that it holds': taking('ptr readonly', '%b = load ptr, ptr %a | store i8 0, ptr %b'),
});

lint('broken-memory', {
  'a store to a global': ['!store i32 1, ptr @var', '', 'memory(read)'],
  'a load of a global': ['!%r = load i32, ptr @var', '', 'memory(argmem: readwrite)'],
  'a store through an argument': [`${viaVariable('a', 'ptr', '%p')} | !store i32 1, ptr %a`, '', 'readonly'],
  'a store through a loaded pointer': ['%a = load ptr, ptr %p | !store i32 1, ptr %a', '', 'memory(read)'],
  output: ['!call i32 @puts(ptr @hello)', '', 'memory(none)'],
  'constant memory on a GPU': ['%a = addrspacecast ptr %p to ptr addrspace(4) | %r = load i32, ptr addrspace(4) %a', '', 'memory(none)'],
  'its own stack, and constants': ['%a = alloca i32 | %r = load i32, ptr @one | store i32 %r, ptr %a', '', 'memory(none)'],
  'its own stack, through a loaded pointer': [
    '%a = alloca i32 | %h = alloca [2 x ptr] | %e = getelementptr ptr, ptr %h, i64 %i | store ptr %a, ptr %e | %b = load ptr, ptr %e | store i32 0, ptr %b',
    '',
    'memory(none)',
  ],
  'an argument that is known to be a global': [
    'call void @g(ptr @var)',
    'define internal void @g(ptr %a) memory(argmem: write) { | store i32 1, ptr %a | ret void | }',
  ],
});

const SWAP = 'define void @g(ptr noalias %a, ptr %b) { | %r = load i32, ptr %b | store i32 %r, ptr %a | ret void | }';
lint('broken-noalias', {
  'one pointer for both': ['!call void @g(ptr %p, ptr %p)', SWAP],
  'two fields': ['%a = getelementptr i32, ptr %p, i64 1 | call void @g(ptr %p, ptr %a)', SWAP],
  'a declared callee that may write': ['!call void @g(ptr %p, ptr %p)', 'declare void @g(ptr noalias, ptr)'],
  'a callee that only reads': ['call void @g(ptr %p, ptr %p)', 'declare void @g(ptr noalias readonly, ptr readonly)'],
  'a copy': ['call void @g(ptr %p, ptr byval(i8) %p)', 'declare void @g(ptr noalias, ptr byval(i8))'],
  'null for both': ['call void @g(ptr null, ptr null)', 'declare void @g(ptr noalias, ptr)'],
});
