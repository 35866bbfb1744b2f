/* Changing stacks; see switch.h. A stack that is not running holds, from its pointer up, what the
 * calling convention makes a callee preserve, and then the address at which it goes on.
 *
 * There is no note that claims support for shadow stacks, so a program that links this runs without.
 */
#define FUNCTION(name) .globl name; .hidden name; .type name, %function; .p2align 4; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

    .text

#if defined(__x86_64__)

#define SAVE(register) push register; .cfi_adjust_cfa_offset 8; .cfi_rel_offset register, 0
#define RESTORE(register) pop register; .cfi_adjust_cfa_offset -8; .cfi_restore register

FUNCTION(rondo__stack_switch)
    SAVE(%rbp); SAVE(%rbx); SAVE(%r12); SAVE(%r13); SAVE(%r14); SAVE(%r15)
    stmxcsr -8(%rsp) /* the floating-point modes go in the red zone */
    fnstcw -4(%rsp)
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    ldmxcsr -8(%rsp)
    fldcw -4(%rsp)
    RESTORE(%r15); RESTORE(%r14); RESTORE(%r13); RESTORE(%r12); RESTORE(%rbx); RESTORE(%rbp)
    ret
END(rondo__stack_switch)

FUNCTION(rondo__stack_prepare)
    lea -56(%rdi), %rax
    stmxcsr -8(%rax)
    fnstcw -4(%rax)
    mov %rsi, 24(%rax) /* r12 */
    mov %rdx, 32(%rax) /* rbx */
    movq $0, 40(%rax)  /* rbp: perf stops here */
    lea .Lbegin(%rip), %rcx
    mov %rcx, 48(%rax)
    ret
END(rondo__stack_prepare)

FUNCTION(rondo__stack_bottom)
    .cfi_undefined %rip /* debuggers stop here */
    nop                 /* they look up the byte before a return address */
.Lbegin:
    mov %rbx, %rdi
    call *%r12
    ud2
END(rondo__stack_bottom)

#elif defined(__aarch64__)

#define FRAME 176
#define EACH_PAIR(op)                                                                              \
    op x29, x30, [sp]; op x19, x20, [sp, 16]; op x21, x22, [sp, 32]; op x23, x24, [sp, 48];        \
    op x25, x26, [sp, 64]; op x27, x28, [sp, 80]; op d8, d9, [sp, 96]; op d10, d11, [sp, 112];     \
    op d12, d13, [sp, 128]; op d14, d15, [sp, 144]

FUNCTION(rondo__stack_switch)
    sub sp, sp, FRAME
    .cfi_def_cfa_offset FRAME
    EACH_PAIR(stp)
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mrs x2, fpcr
    str x2, [sp, 160]
    mov x3, sp
    str x3, [x0]
    mov sp, x1
    ldr x3, [sp, 160]
    cmp x2, x3 /* writing the floating-point modes is slow */
    b.eq 1f
    msr fpcr, x3
1:  EACH_PAIR(ldp)
    add sp, sp, FRAME
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    ret
END(rondo__stack_switch)

FUNCTION(rondo__stack_prepare)
    sub x0, x0, FRAME
    adr x3, .Lbegin
    stp xzr, x3, [x0] /* x29: perf stops here */
    stp x1, x2, [x0, 16]
    mrs x3, fpcr
    str x3, [x0, 160]
    ret
END(rondo__stack_prepare)

FUNCTION(rondo__stack_bottom)
    .cfi_undefined x30 /* debuggers stop here */
    nop                /* they look up the instruction before a return address */
.Lbegin:
    mov x0, x20
    blr x19
    brk 0
END(rondo__stack_bottom)

#endif

    .section .note.GNU-stack, "", %progbits
