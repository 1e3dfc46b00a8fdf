; A tour of irlens. Hover a squiggle for its reason, and press Ctrl+. (Cmd+. on a Mac) to fix it.

@counter = global i32 0

; A dead store: the second store overwrites the first before anything reads it.
define void @reset(i32 %start) {
entry:
  store i32 0, ptr @counter
  store i32 %start, ptr @counter
  ret void
}

; A fold: xor with the same key twice gives the message back.
define i32 @round_trip(i32 %message, i32 %key) {
entry:
  %hidden = xor i32 %message, %key
  %plain = xor i32 %hidden, %key
  ret i32 %plain
}

; Constants: %slow never runs, so %answer is 42. Hover a value for its lattice value.
define i32 @answer(i32 %guess) {
entry:
  %size = add i32 3, 3
  %small = icmp slt i32 %size, 10
  br i1 %small, label %fast, label %slow

fast:                                             ; preds = %entry
  %product = mul i32 %size, 7
  br label %done

slow:                                             ; preds = %entry
  br label %done

done:                                             ; preds = %slow, %fast
  %answer = phi i32 [ %product, %fast ], [ %guess, %slow ]
  ret i32 %answer
}
