; What clang gives its optimiser for this C. irlens sees through the allocas.
;
;   struct span { const char *text; unsigned long length; };
;   int puts(const char *);
;   static int limit(int scale) { return scale * 8; }
;   int count(struct span s) {
;     int found = -1;
;     found = 0;
;     for (unsigned long i = 0; i < s.length && found < limit(4); i++)
;       found += (s.text[i] | 32) - 'a' == 4 ? 1 : 0;
;     if (found < 0) puts("never");
;     return found;
;   }

source_filename = "clang-output.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.span = type { ptr, i64 }

@.str = private unnamed_addr constant [6 x i8] c"never\00", align 1

; Function Attrs: nounwind uwtable
define dso_local i32 @count(ptr %s.coerce0, i64 %s.coerce1) #0 !dbg !12 {
entry:
  %s = alloca %struct.span, align 8
  %found = alloca i32, align 4
  %i = alloca i64, align 8
  %0 = getelementptr inbounds nuw { ptr, i64 }, ptr %s, i32 0, i32 0
  store ptr %s.coerce0, ptr %0, align 8
  %1 = getelementptr inbounds nuw { ptr, i64 }, ptr %s, i32 0, i32 1
  store i64 %s.coerce1, ptr %1, align 8
  call void @llvm.lifetime.start.p0(ptr %found) #3, !dbg !15
  store i32 -1, ptr %found, align 4, !dbg !16, !tbaa !8
  store i32 0, ptr %found, align 4, !dbg !17, !tbaa !8
  call void @llvm.lifetime.start.p0(ptr %i) #3, !dbg !18
  store i64 0, ptr %i, align 8, !dbg !19, !tbaa !20
  br label %for.cond, !dbg !18

for.cond:                                         ; preds = %for.inc, %entry
  %2 = load i64, ptr %i, align 8, !dbg !22, !tbaa !20
  %length = getelementptr inbounds nuw %struct.span, ptr %s, i32 0, i32 1, !dbg !23
  %3 = load i64, ptr %length, align 8, !dbg !23, !tbaa !24
  %cmp = icmp ult i64 %2, %3, !dbg !28
  br i1 %cmp, label %land.rhs, label %land.end, !dbg !29

land.rhs:                                         ; preds = %for.cond
  %4 = load i32, ptr %found, align 4, !dbg !30, !tbaa !8
  %call = call i32 @limit(i32 noundef 4), !dbg !31
  %cmp1 = icmp slt i32 %4, %call, !dbg !32
  br label %land.end

land.end:                                         ; preds = %land.rhs, %for.cond
  %5 = phi i1 [ false, %for.cond ], [ %cmp1, %land.rhs ], !dbg !33
  br i1 %5, label %for.body, label %for.cond.cleanup, !dbg !34

for.cond.cleanup:                                 ; preds = %land.end
  call void @llvm.lifetime.end.p0(ptr %i) #3, !dbg !35
  br label %for.end

for.body:                                         ; preds = %land.end
  %text = getelementptr inbounds nuw %struct.span, ptr %s, i32 0, i32 0, !dbg !36
  %6 = load ptr, ptr %text, align 8, !dbg !36, !tbaa !37
  %7 = load i64, ptr %i, align 8, !dbg !38, !tbaa !20
  %arrayidx = getelementptr inbounds nuw i8, ptr %6, i64 %7, !dbg !39
  %8 = load i8, ptr %arrayidx, align 1, !dbg !39, !tbaa !40
  %conv = sext i8 %8 to i32, !dbg !39
  %or = or i32 %conv, 32, !dbg !41
  %sub = sub nsw i32 %or, 97, !dbg !42
  %cmp2 = icmp eq i32 %sub, 4, !dbg !43
  %9 = zext i1 %cmp2 to i64, !dbg !44
  %cond = select i1 %cmp2, i32 1, i32 0, !dbg !44
  %10 = load i32, ptr %found, align 4, !dbg !45, !tbaa !8
  %add = add nsw i32 %10, %cond, !dbg !46
  store i32 %add, ptr %found, align 4, !dbg !47, !tbaa !8
  br label %for.inc, !dbg !48

for.inc:                                          ; preds = %for.body
  %11 = load i64, ptr %i, align 8, !dbg !49, !tbaa !20
  %inc = add i64 %11, 1, !dbg !50
  store i64 %inc, ptr %i, align 8, !dbg !51, !tbaa !20
  br label %for.cond, !dbg !35, !llvm.loop !52

for.end:                                          ; preds = %for.cond.cleanup
  %12 = load i32, ptr %found, align 4, !dbg !56, !tbaa !8
  %cmp4 = icmp slt i32 %12, 0, !dbg !57
  br i1 %cmp4, label %if.then, label %if.end, !dbg !58

if.then:                                          ; preds = %for.end
  %call6 = call i32 @puts(ptr noundef @.str), !dbg !59
  br label %if.end, !dbg !59

if.end:                                           ; preds = %if.then, %for.end
  %13 = load i32, ptr %found, align 4, !dbg !60, !tbaa !8
  call void @llvm.lifetime.end.p0(ptr %found) #3, !dbg !61
  ret i32 %13, !dbg !62
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define internal i32 @limit(i32 noundef %scale) #0 !dbg !63 {
entry:
  %scale.addr = alloca i32, align 4
  store i32 %scale, ptr %scale.addr, align 4, !tbaa !8
  %0 = load i32, ptr %scale.addr, align 4, !dbg !64, !tbaa !8
  %mul = mul nsw i32 %0, 8, !dbg !65
  ret i32 %mul, !dbg !66
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare !dbg !67 i32 @puts(ptr noundef) #2

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "clang-output.c", directory: ".", checksumkind: CSK_MD5, checksum: "22c08e2690dab4905c18a5e192ff781c")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "count", scope: !1, file: !1, line: 4, type: !13, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 5, column: 3, scope: !12)
!16 = !DILocation(line: 5, column: 7, scope: !12, atomGroup: 1, atomRank: 1)
!17 = !DILocation(line: 6, column: 9, scope: !12, atomGroup: 2, atomRank: 1)
!18 = !DILocation(line: 7, column: 8, scope: !12)
!19 = !DILocation(line: 7, column: 22, scope: !12, atomGroup: 3, atomRank: 1)
!20 = !{!21, !21, i64 0}
!21 = !{!"long", !10, i64 0}
!22 = !DILocation(line: 7, column: 29, scope: !12)
!23 = !DILocation(line: 7, column: 35, scope: !12)
!24 = !{!25, !21, i64 8}
!25 = !{!"span", !26, i64 0, !21, i64 8}
!26 = !{!"p1 omnipotent char", !27, i64 0}
!27 = !{!"any pointer", !10, i64 0}
!28 = !DILocation(line: 7, column: 31, scope: !12, atomGroup: 4, atomRank: 2)
!29 = !DILocation(line: 7, column: 42, scope: !12, atomGroup: 4, atomRank: 1)
!30 = !DILocation(line: 7, column: 45, scope: !12)
!31 = !DILocation(line: 7, column: 53, scope: !12)
!32 = !DILocation(line: 7, column: 51, scope: !12)
!33 = !DILocation(line: 0, scope: !12)
!34 = !DILocation(line: 7, column: 3, scope: !12, atomGroup: 5, atomRank: 1)
!35 = !DILocation(line: 7, column: 3, scope: !12)
!36 = !DILocation(line: 8, column: 17, scope: !12)
!37 = !{!25, !26, i64 0}
!38 = !DILocation(line: 8, column: 22, scope: !12)
!39 = !DILocation(line: 8, column: 15, scope: !12)
!40 = !{!10, !10, i64 0}
!41 = !DILocation(line: 8, column: 25, scope: !12)
!42 = !DILocation(line: 8, column: 31, scope: !12)
!43 = !DILocation(line: 8, column: 37, scope: !12)
!44 = !DILocation(line: 8, column: 14, scope: !12)
!45 = !DILocation(line: 8, column: 11, scope: !12)
!46 = !DILocation(line: 8, column: 11, scope: !12, atomGroup: 6, atomRank: 2)
!47 = !DILocation(line: 8, column: 11, scope: !12, atomGroup: 6, atomRank: 1)
!48 = !DILocation(line: 8, column: 5, scope: !12, atomGroup: 8, atomRank: 1)
!49 = !DILocation(line: 7, column: 64, scope: !12)
!50 = !DILocation(line: 7, column: 64, scope: !12, atomGroup: 7, atomRank: 2)
!51 = !DILocation(line: 7, column: 64, scope: !12, atomGroup: 7, atomRank: 1)
!52 = distinct !{!52, !35, !53, !54, !55}
!53 = !DILocation(line: 8, column: 48, scope: !12)
!54 = !{!"llvm.loop.mustprogress"}
!55 = !{!"llvm.loop.unroll.disable"}
!56 = !DILocation(line: 9, column: 7, scope: !12)
!57 = !DILocation(line: 9, column: 13, scope: !12, atomGroup: 9, atomRank: 2)
!58 = !DILocation(line: 9, column: 13, scope: !12, atomGroup: 9, atomRank: 1)
!59 = !DILocation(line: 9, column: 18, scope: !12)
!60 = !DILocation(line: 10, column: 10, scope: !12, atomGroup: 11, atomRank: 2)
!61 = !DILocation(line: 11, column: 1, scope: !12)
!62 = !DILocation(line: 10, column: 3, scope: !12, atomGroup: 11, atomRank: 1)
!63 = distinct !DISubprogram(name: "limit", scope: !1, file: !1, line: 3, type: !13, scopeLine: 3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!64 = !DILocation(line: 3, column: 38, scope: !63)
!65 = !DILocation(line: 3, column: 44, scope: !63, atomGroup: 1, atomRank: 2)
!66 = !DILocation(line: 3, column: 31, scope: !63, atomGroup: 1, atomRank: 1)
!67 = !DISubprogram(name: "puts", scope: !1, file: !1, line: 2, type: !13, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
