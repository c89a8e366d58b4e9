	.file	"compiled.cc"
	.text
	.section	.rodata._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm.str1.1,"aMS",@progbits,1
.LC0:
	.string	"vector::reserve"
	.section	.text._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm,"axG",@progbits,_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm,comdat
	.align 2
	.weak	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm
	.type	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm, @function
_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm:
.LFB3365:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	movabsq	$230584300921369395, %rax
	cmpq	%rsi, %rax
	jb	.L13
	movq	%rdi, %r12
	movq	%rsi, %r13
	movq	(%rdi), %rdx
	movq	16(%rdi), %rax
	subq	%rdx, %rax
	sarq	$3, %rax
	movabsq	$-3689348814741910323, %rcx
	imulq	%rcx, %rax
	cmpq	%rsi, %rax
	jnb	.L1
	movq	8(%rdi), %rax
	subq	%rdx, %rax
	movq	%rax, 8(%rsp)
	movl	$0, %r15d
	testq	%rsi, %rsi
	je	.L4
	leaq	(%rsi,%rsi,4), %rdi
	salq	$3, %rdi
	call	_Znwm@PLT
	movq	%rax, %r15
.L4:
	movq	8(%r12), %r14
	movq	(%r12), %rbx
	cmpq	%rbx, %r14
	je	.L5
	movq	%r15, %rbp
	jmp	.L8
.L13:
	leaq	.LC0(%rip), %rdi
	call	_ZSt20__throw_length_errorPKc@PLT
.L6:
	movq	%rax, 8(%rbp)
	movq	24(%rbx), %rax
	movq	%rax, 24(%rbp)
.L7:
	movq	16(%rbx), %rax
	movq	%rax, 16(%rbp)
	addq	$40, %rbx
	addq	$40, %rbp
	cmpq	%rbx, %r14
	je	.L5
.L8:
	movl	(%rbx), %eax
	movl	%eax, 0(%rbp)
	leaq	24(%rbp), %rdi
	movq	%rdi, 8(%rbp)
	movq	8(%rbx), %rax
	leaq	24(%rbx), %rsi
	cmpq	%rsi, %rax
	jne	.L6
	movq	16(%rbx), %rdx
	addq	$1, %rdx
	je	.L7
	call	memcpy@PLT
	jmp	.L7
.L5:
	movq	(%r12), %rdi
	testq	%rdi, %rdi
	je	.L9
	movq	16(%r12), %rsi
	subq	%rdi, %rsi
	call	_ZdlPvm@PLT
.L9:
	movq	%r15, (%r12)
	movq	8(%rsp), %rax
	addq	%r15, %rax
	movq	%rax, 8(%r12)
	leaq	0(%r13,%r13,4), %rax
	leaq	(%r15,%rax,8), %rax
	movq	%rax, 16(%r12)
.L1:
	addq	$24, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3365:
	.size	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm, .-_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E,comdat
	.align 2
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E:
.LFB3524:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	movq	%rdi, %r12
	movq	%rsi, %rbx
	testq	%rsi, %rsi
	jne	.L17
.L14:
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	ret
.L20:
	.cfi_restore_state
	movq	48(%rbp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L16:
	movl	$72, %esi
	movq	%rbp, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L14
.L17:
	movq	24(%rbx), %rsi
	movq	%r12, %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E
	movq	%rbx, %rbp
	movq	16(%rbx), %rbx
	movq	32(%rbp), %rdi
	leaq	48(%rbp), %rax
	cmpq	%rax, %rdi
	jne	.L20
	jmp	.L16
	.cfi_endproc
.LFE3524:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E
	.section	.text._ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag,"axG",@progbits,_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag,comdat
	.align 2
	.weak	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag
	.type	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag, @function
_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag:
.LFB3586:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	subq	$16, %rsp
	.cfi_def_cfa_offset 48
	movq	%rdi, %rbx
	movq	%rsi, %r12
	subq	%rsi, %rdx
	movq	%rdx, %rbp
	movq	%rdx, 8(%rsp)
	cmpq	$15, %rdx
	ja	.L27
	movq	(%rdi), %rdi
	cmpq	$1, %rdx
	jne	.L24
	movzbl	(%rsi), %eax
	movb	%al, (%rdi)
.L25:
	movq	8(%rsp), %rax
	movq	%rax, 8(%rbx)
	movq	(%rbx), %rdx
	movb	$0, (%rdx,%rax)
	addq	$16, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 32
	popq	%rbx
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	ret
.L27:
	.cfi_restore_state
	leaq	8(%rsp), %rsi
	movl	$0, %edx
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm@PLT
	movq	%rax, %rdi
	movq	%rax, (%rbx)
	movq	8(%rsp), %rax
	movq	%rax, 16(%rbx)
.L23:
	movq	%rbp, %rdx
	movq	%r12, %rsi
	call	memcpy@PLT
	jmp	.L25
.L24:
	testq	%rdx, %rdx
	je	.L25
	jmp	.L23
	.cfi_endproc
.LFE3586:
	.size	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag, .-_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag
	.section	.rodata._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_.str1.1,"aMS",@progbits,1
.LC1:
	.string	"vector::_M_realloc_insert"
	.section	.text._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,"axG",@progbits,_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,comdat
	.align 2
	.weak	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_
	.type	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_, @function
_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_:
.LFB3567:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA3567
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdx, %r15
	movq	8(%rdi), %r12
	movq	(%rdi), %r13
	movq	%r12, %rax
	subq	%r13, %rax
	sarq	$3, %rax
	movabsq	$-3689348814741910323, %rdx
	imulq	%rdx, %rax
	movabsq	$230584300921369395, %rdx
	cmpq	%rdx, %rax
	je	.L56
	movq	%rdi, %r14
	movq	%rsi, %rbp
	movq	%rcx, %rbx
	cmpq	%r13, %r12
	movl	$1, %edx
	cmovne	%rax, %rdx
	addq	%rdx, %rax
	jc	.L31
	movabsq	$230584300921369395, %rdx
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	movq	%rdx, 24(%rsp)
	movq	%rsi, %rcx
	subq	%r13, %rcx
	movq	%rcx, 16(%rsp)
	movq	$0, 8(%rsp)
	testq	%rax, %rax
	je	.L32
	jmp	.L46
.L56:
	leaq	.LC1(%rip), %rdi
.LEHB0:
	call	_ZSt20__throw_length_errorPKc@PLT
.LEHE0:
.L63:
	cmpq	%r13, %rbp
	je	.L49
	movq	%r13, %rbx
	movq	8(%rsp), %r15
	jmp	.L36
.L59:
	movq	16(%rbx), %rdx
	addq	$1, %rdx
	jne	.L57
.L35:
	movq	16(%rbx), %rax
	movq	%rax, 16(%r15)
	addq	$40, %rbx
	addq	$40, %r15
	cmpq	%rbx, %rbp
	je	.L58
.L36:
	movl	(%rbx), %eax
	movl	%eax, (%r15)
	leaq	24(%r15), %rdi
	movq	%rdi, 8(%r15)
	movq	8(%rbx), %rax
	leaq	24(%rbx), %rsi
	cmpq	%rsi, %rax
	je	.L59
	movq	%rax, 8(%r15)
	movq	24(%rbx), %rax
	movq	%rax, 24(%r15)
	jmp	.L35
.L57:
	call	memcpy@PLT
	jmp	.L35
.L58:
	leaq	-40(%rbp), %rax
	subq	%r13, %rax
	shrq	$3, %rax
	movabsq	$922337203685477581, %rdx
	imulq	%rdx, %rax
	movabsq	$2305843009213693951, %rdx
	andq	%rdx, %rax
	leaq	5(%rax,%rax,4), %rax
	movq	8(%rsp), %rcx
	leaq	(%rcx,%rax,8), %rax
.L33:
	addq	$40, %rax
	movq	%rax, 16(%rsp)
	cmpq	%r12, %rbp
	je	.L37
	movq	%rbp, %rbx
	movq	%rax, %r15
	jmp	.L40
.L49:
	movq	8(%rsp), %rax
	jmp	.L33
.L62:
	movq	16(%rbx), %rdx
	addq	$1, %rdx
	jne	.L60
.L39:
	movq	16(%rbx), %rax
	movq	%rax, 16(%r15)
	addq	$40, %rbx
	addq	$40, %r15
	cmpq	%rbx, %r12
	je	.L61
.L40:
	movl	(%rbx), %eax
	movl	%eax, (%r15)
	leaq	24(%r15), %rdi
	movq	%rdi, 8(%r15)
	movq	8(%rbx), %rax
	leaq	24(%rbx), %rsi
	cmpq	%rsi, %rax
	je	.L62
	movq	%rax, 8(%r15)
	movq	24(%rbx), %rax
	movq	%rax, 24(%r15)
	jmp	.L39
.L60:
	call	memcpy@PLT
	jmp	.L39
.L61:
	subq	%rbp, %r12
	leaq	-40(%r12), %rax
	shrq	$3, %rax
	movabsq	$922337203685477581, %rdx
	imulq	%rdx, %rax
	movabsq	$2305843009213693951, %rdx
	andq	%rdx, %rax
	leaq	5(%rax,%rax,4), %rax
	movq	16(%rsp), %rcx
	leaq	(%rcx,%rax,8), %rax
	movq	%rax, 16(%rsp)
.L37:
	testq	%r13, %r13
	je	.L41
	movq	16(%r14), %rsi
	subq	%r13, %rsi
	movq	%r13, %rdi
	call	_ZdlPvm@PLT
.L41:
	movq	8(%rsp), %rcx
	movq	%rcx, (%r14)
	movq	16(%rsp), %rax
	movq	%rax, 8(%r14)
	movq	24(%rsp), %rax
	leaq	(%rax,%rax,4), %rax
	leaq	(%rcx,%rax,8), %rax
	movq	%rax, 16(%r14)
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L50:
	.cfi_restore_state
	movq	%rax, %rdi
	call	__cxa_begin_catch@PLT
	cmpq	$0, 8(%rsp)
	jne	.L43
	movq	%r15, %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE10_M_disposeEv@PLT
.L44:
.LEHB1:
	call	__cxa_rethrow@PLT
.LEHE1:
.L51:
	movq	%rax, %rbx
	call	__cxa_end_catch@PLT
	movq	%rbx, %rdi
.LEHB2:
	call	_Unwind_Resume@PLT
.L43:
	imulq	$40, 24(%rsp), %rsi
	movq	8(%rsp), %rdi
	call	_ZdlPvm@PLT
	jmp	.L44
.L31:
	movq	%rsi, %rax
	subq	%r13, %rax
	movq	%rax, 16(%rsp)
	movabsq	$230584300921369395, %rax
	movq	%rax, 24(%rsp)
.L46:
	movq	24(%rsp), %rax
	leaq	(%rax,%rax,4), %rdi
	salq	$3, %rdi
	call	_Znwm@PLT
.LEHE2:
	movq	%rax, 8(%rsp)
.L32:
	movq	16(%rsp), %rax
	movq	8(%rsp), %rcx
	addq	%rcx, %rax
	movl	(%r15), %edx
	movl	%edx, (%rax)
	leaq	8(%rax), %r15
	leaq	24(%rax), %rdx
	movq	%rdx, 8(%rax)
	movq	(%rbx), %rsi
	movq	%rsi, %rdx
	addq	8(%rbx), %rdx
	movq	%r15, %rdi
.LEHB3:
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag
.LEHE3:
	jmp	.L63
	.cfi_endproc
.LFE3567:
	.globl	__gxx_personality_v0
	.section	.gcc_except_table._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,"aG",@progbits,_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,comdat
	.align 4
.LLSDA3567:
	.byte	0xff
	.byte	0x9b
	.uleb128 .LLSDATT3567-.LLSDATTD3567
.LLSDATTD3567:
	.byte	0x1
	.uleb128 .LLSDACSE3567-.LLSDACSB3567
.LLSDACSB3567:
	.uleb128 .LEHB0-.LFB3567
	.uleb128 .LEHE0-.LEHB0
	.uleb128 0
	.uleb128 0
	.uleb128 .LEHB1-.LFB3567
	.uleb128 .LEHE1-.LEHB1
	.uleb128 .L51-.LFB3567
	.uleb128 0
	.uleb128 .LEHB2-.LFB3567
	.uleb128 .LEHE2-.LEHB2
	.uleb128 0
	.uleb128 0
	.uleb128 .LEHB3-.LFB3567
	.uleb128 .LEHE3-.LEHB3
	.uleb128 .L50-.LFB3567
	.uleb128 0x1
.LLSDACSE3567:
	.byte	0x1
	.byte	0
	.align 4
	.long	0

.LLSDATT3567:
	.section	.text._ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,"axG",@progbits,_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_,comdat
	.size	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_, .-_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_,comdat
	.align 2
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_:
.LFB3784:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	movq	%rdi, 8(%rsp)
	movq	%rsi, (%rsp)
	movq	16(%rdi), %rbx
	testq	%rbx, %rbx
	je	.L84
	movq	(%rsp), %rax
	movq	8(%rax), %r12
	movq	(%rax), %r14
	movl	$2147483648, %r13d
	movabsq	$-2147483649, %r15
	jmp	.L72
.L84:
	leaq	8(%rdi), %rbx
.L66:
	movq	8(%rsp), %rax
	cmpq	%rbx, 24(%rax)
	je	.L79
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	%rbx, %r12
	movq	%rax, %rbx
	jmp	.L73
.L67:
	movq	%r12, %rax
	subq	%rbp, %rax
	cmpq	%r13, %rax
	jge	.L69
	cmpq	%r15, %rax
	jle	.L70
.L68:
	testl	%eax, %eax
	js	.L70
.L69:
	movq	24(%rbx), %rax
	movl	$0, %edx
.L71:
	testq	%rax, %rax
	je	.L85
	movq	%rax, %rbx
.L72:
	movq	40(%rbx), %rbp
	cmpq	%rbp, %r12
	movq	%rbp, %rdx
	cmovbe	%r12, %rdx
	testq	%rdx, %rdx
	je	.L67
	movq	32(%rbx), %rsi
	movq	%r14, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L68
	jmp	.L67
.L70:
	movq	16(%rbx), %rax
	movl	$1, %edx
	jmp	.L71
.L85:
	movq	%rbx, %r12
	testb	%dl, %dl
	jne	.L66
.L73:
	movq	40(%rbx), %rbp
	movq	(%rsp), %rax
	movq	8(%rax), %r13
	cmpq	%r13, %rbp
	movq	%r13, %rdx
	cmovbe	%rbp, %rdx
	testq	%rdx, %rdx
	je	.L75
	movq	(%rax), %rsi
	movq	32(%rbx), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L76
.L75:
	subq	%r13, %rbp
	cmpq	$2147483647, %rbp
	jg	.L80
	cmpq	$-2147483648, %rbp
	jl	.L81
	movl	%ebp, %edx
.L76:
	testl	%edx, %edx
	movl	$0, %eax
	cmovns	%rax, %r12
	cmovs	%rax, %rbx
.L74:
	movq	%rbx, %rax
	movq	%r12, %rdx
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L79:
	.cfi_restore_state
	movq	%rbx, %r12
	movl	$0, %ebx
	jmp	.L74
.L80:
	movl	$0, %r12d
	jmp	.L74
.L81:
	movl	$0, %ebx
	jmp	.L74
	.cfi_endproc
.LFE3784:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_,comdat
	.align 2
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_:
.LFB3682:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	movq	%rdi, %rbp
	movq	%rdx, %r12
	leaq	8(%rdi), %rax
	cmpq	%rax, %rsi
	je	.L119
	movq	%rsi, %rbx
	movq	8(%rdx), %r13
	movq	40(%rsi), %r14
	cmpq	%r14, %r13
	movq	%r14, %r15
	cmovbe	%r13, %r15
	movq	32(%rsi), %rsi
	movq	%rsi, 8(%rsp)
	movq	(%rdx), %rax
	movq	%rax, (%rsp)
	testq	%r15, %r15
	je	.L93
	movq	%r15, %rdx
	movq	%rax, %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	je	.L94
	js	.L96
.L114:
	movq	%r15, %rdx
	movq	(%rsp), %rsi
	movq	8(%rsp), %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L105
.L104:
	movq	%r14, %rax
	subq	%r13, %rax
	cmpq	$2147483647, %rax
	jg	.L106
	cmpq	$-2147483648, %rax
	jl	.L107
.L105:
	testl	%eax, %eax
	js	.L107
.L106:
	movq	%rbx, %rax
	movl	$0, %edx
.L116:
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L119:
	.cfi_restore_state
	cmpq	$0, 40(%rdi)
	je	.L88
	movq	32(%rdi), %r14
	movq	40(%r14), %rbx
	movq	8(%rdx), %r13
	cmpq	%r13, %rbx
	movq	%r13, %rdx
	cmovbe	%rbx, %rdx
	movq	(%r12), %rsi
	movq	32(%r14), %rdi
	testq	%rdx, %rdx
	je	.L89
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L90
.L89:
	subq	%r13, %rbx
	cmpq	$2147483647, %rbx
	jg	.L88
	cmpq	$-2147483648, %rbx
	jl	.L91
	movl	%ebx, %edx
.L90:
	testl	%edx, %edx
	js	.L91
.L88:
	movq	%r12, %rsi
	movq	%rbp, %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	jmp	.L116
.L91:
	movl	$0, %eax
	movq	%r14, %rdx
	jmp	.L116
.L96:
	movq	24(%rbp), %rdx
	movq	%rdx, %rax
	cmpq	%rbx, %rdx
	je	.L116
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base@PLT
	movq	%rax, %r14
	movq	40(%rax), %r15
	cmpq	%r15, %r13
	movq	%r15, %rdx
	cmovbe	%r13, %rdx
	movq	32(%rax), %rdi
	testq	%rdx, %rdx
	je	.L99
	movq	(%rsp), %rsi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L100
.L99:
	subq	%r13, %r15
	cmpq	$2147483647, %r15
	jg	.L101
	cmpq	$-2147483648, %r15
	jl	.L102
	movl	%r15d, %edx
.L100:
	testl	%edx, %edx
	jns	.L101
.L102:
	movq	%rbx, %rax
	cmpq	$0, 24(%r14)
	movl	$0, %edx
	cmove	%rdx, %rax
	cmove	%r14, %rbx
	movq	%rbx, %rdx
	jmp	.L116
.L101:
	movq	%r12, %rsi
	movq	%rbp, %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	jmp	.L116
.L107:
	movq	32(%rbp), %rdx
	movl	$0, %eax
	cmpq	%rbx, %rdx
	je	.L116
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base@PLT
	movq	%rax, %r15
	movq	40(%rax), %r14
	cmpq	%r14, %r13
	movq	%r14, %rdx
	cmovbe	%r13, %rdx
	movq	32(%rax), %rsi
	testq	%rdx, %rdx
	je	.L109
	movq	(%rsp), %rdi
	call	memcmp@PLT
	testl	%eax, %eax
	jne	.L110
.L109:
	movq	%r13, %rax
	subq	%r14, %rax
	cmpq	$2147483647, %rax
	jg	.L111
	cmpq	$-2147483648, %rax
	jl	.L112
.L110:
	testl	%eax, %eax
	jns	.L111
.L112:
	movq	%r15, %rax
	cmpq	$0, 24(%rbx)
	movl	$0, %edx
	cmove	%rdx, %rax
	cmovne	%r15, %rbx
	movq	%rbx, %rdx
	jmp	.L116
.L111:
	movq	%r12, %rsi
	movq	%rbp, %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE24_M_get_insert_unique_posERS7_
	jmp	.L116
.L94:
	movq	%r13, %rax
	subq	%r14, %rax
	movq	%rax, %rdx
	cmpq	$2147483647, %rax
	jle	.L115
	jmp	.L114
.L93:
	movq	%r13, %rax
	subq	%r14, %rax
	movq	%rax, %rdx
	cmpq	$2147483647, %rax
	jg	.L104
.L115:
	cmpq	$-2147483648, %rdx
	jl	.L96
	testl	%eax, %eax
	js	.L96
	testq	%r15, %r15
	jne	.L114
	jmp	.L104
	.cfi_endproc
.LFE3682:
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,comdat
	.align 2
	.weak	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_
	.type	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_, @function
_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_:
.LFB3550:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA3550
	pushq	%r14
	.cfi_def_cfa_offset 16
	.cfi_offset 14, -16
	pushq	%r13
	.cfi_def_cfa_offset 24
	.cfi_offset 13, -24
	pushq	%r12
	.cfi_def_cfa_offset 32
	.cfi_offset 12, -32
	pushq	%rbp
	.cfi_def_cfa_offset 40
	.cfi_offset 6, -40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	movq	%rdi, %r12
	movq	%rsi, %r14
	movq	%rcx, %rbp
	movl	$72, %edi
.LEHB4:
	call	_Znwm@PLT
.LEHE4:
	movq	%rax, %rbx
	movq	0(%rbp), %rax
	leaq	32(%rbx), %rbp
	leaq	48(%rbx), %r13
	movq	%r13, 32(%rbx)
	movq	(%rax), %rsi
	movq	%rsi, %rdx
	addq	8(%rax), %rdx
	movq	%rbp, %rdi
.LEHB5:
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag
.LEHE5:
	movl	$0, 64(%rbx)
	movq	%rbp, %rdx
	movq	%r14, %rsi
	movq	%r12, %rdi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE29_M_get_insert_hint_unique_posESt23_Rb_tree_const_iteratorIS8_ERS7_
	movq	%rax, %rbp
	movq	%rdx, %r14
	testq	%rdx, %rdx
	je	.L138
	movl	$1, %edi
	testq	%rax, %rax
	je	.L139
.L125:
	leaq	8(%r12), %rcx
	movzbl	%dil, %edi
	movq	%r14, %rdx
	movq	%rbx, %rsi
	call	_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_@PLT
	addq	$1, 40(%r12)
	movq	%rbx, %rbp
.L128:
	movq	%rbp, %rax
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbp
	.cfi_def_cfa_offset 32
	popq	%r12
	.cfi_def_cfa_offset 24
	popq	%r13
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	ret
.L135:
	.cfi_restore_state
	movq	%rax, %rdi
	call	__cxa_begin_catch@PLT
	movl	$72, %esi
	movq	%rbx, %rdi
	call	_ZdlPvm@PLT
.LEHB6:
	call	__cxa_rethrow@PLT
.LEHE6:
.L134:
	movq	%rax, %rbx
	call	__cxa_end_catch@PLT
	movq	%rbx, %rdi
.LEHB7:
	call	_Unwind_Resume@PLT
.LEHE7:
.L139:
	leaq	8(%r12), %rax
	cmpq	%rax, %rdx
	je	.L125
	movq	40(%rbx), %rbp
	movq	40(%rdx), %r13
	cmpq	%r13, %rbp
	movq	%r13, %rdx
	cmovbe	%rbp, %rdx
	testq	%rdx, %rdx
	je	.L126
	movq	32(%r14), %rsi
	movq	32(%rbx), %rdi
	call	memcmp@PLT
	movl	%eax, %edi
	testl	%eax, %eax
	jne	.L127
.L126:
	subq	%r13, %rbp
	movl	$2147483647, %edi
	cmpq	$2147483647, %rbp
	jg	.L127
	cmpq	$-2147483648, %rbp
	movl	$-2147483648, %edi
	cmovge	%ebp, %edi
.L127:
	shrl	$31, %edi
	jmp	.L125
.L138:
	movq	32(%rbx), %rdi
	cmpq	%rdi, %r13
	je	.L129
	movq	48(%rbx), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L129:
	movl	$72, %esi
	movq	%rbx, %rdi
	call	_ZdlPvm@PLT
	jmp	.L128
	.cfi_endproc
.LFE3550:
	.section	.gcc_except_table._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,"aG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,comdat
	.align 4
.LLSDA3550:
	.byte	0xff
	.byte	0x9b
	.uleb128 .LLSDATT3550-.LLSDATTD3550
.LLSDATTD3550:
	.byte	0x1
	.uleb128 .LLSDACSE3550-.LLSDACSB3550
.LLSDACSB3550:
	.uleb128 .LEHB4-.LFB3550
	.uleb128 .LEHE4-.LEHB4
	.uleb128 0
	.uleb128 0
	.uleb128 .LEHB5-.LFB3550
	.uleb128 .LEHE5-.LEHB5
	.uleb128 .L135-.LFB3550
	.uleb128 0x1
	.uleb128 .LEHB6-.LFB3550
	.uleb128 .LEHE6-.LEHB6
	.uleb128 .L134-.LFB3550
	.uleb128 0
	.uleb128 .LEHB7-.LFB3550
	.uleb128 .LEHE7-.LEHB7
	.uleb128 0
	.uleb128 0
.LLSDACSE3550:
	.byte	0x1
	.byte	0
	.align 4
	.long	0

.LLSDATT3550:
	.section	.text._ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,"axG",@progbits,_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_,comdat
	.size	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_, .-_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_
	.section	.text._ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_,"axG",@progbits,_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_,comdat
	.weak	_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_
	.type	_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_, @function
_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_:
.LFB3856:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdi, %rbx
	movq	%rsi, %r12
	movq	%rdx, %rbp
	movq	%rcx, %r13
	movl	(%rsi), %r15d
	movl	(%rdx), %r14d
	cmpl	%r14d, %r15d
	jl	.L141
	jne	.L142
	movq	16(%rsi), %rax
	movq	%rax, 8(%rsp)
	movq	16(%rdx), %rdx
	movq	%rdx, 16(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L143
	movq	8(%rbp), %rsi
	movq	8(%r12), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L144
.L143:
	movq	8(%rsp), %rax
	movq	16(%rsp), %rcx
	subq	%rcx, %rax
	cmpq	$2147483647, %rax
	jg	.L142
	cmpq	$-2147483648, %rax
	jl	.L141
	movl	%eax, %edx
.L144:
	testl	%edx, %edx
	js	.L141
.L142:
	movl	0(%r13), %eax
	movl	%eax, 8(%rsp)
	cmpl	%eax, %r15d
	jl	.L154
	jne	.L155
	movq	16(%r12), %rax
	movq	%rax, 16(%rsp)
	movq	16(%r13), %rdx
	movq	%rdx, 24(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L156
	movq	8(%r13), %rsi
	movq	8(%r12), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L157
.L156:
	movq	16(%rsp), %rax
	movq	24(%rsp), %rcx
	subq	%rcx, %rax
	cmpq	$2147483647, %rax
	jg	.L155
	cmpq	$-2147483648, %rax
	jl	.L154
	movl	%eax, %edx
.L157:
	testl	%edx, %edx
	js	.L154
.L155:
	movl	8(%rsp), %eax
	cmpl	%eax, %r14d
	jl	.L158
	jne	.L159
	movq	16(%rbp), %r15
	movq	16(%r13), %r12
	cmpq	%r12, %r15
	movq	%r12, %rdx
	cmovbe	%r15, %rdx
	testq	%rdx, %rdx
	je	.L160
	movq	8(%r13), %rsi
	movq	8(%rbp), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L161
.L160:
	subq	%r12, %r15
	cmpq	$2147483647, %r15
	jg	.L159
	cmpq	$-2147483648, %r15
	jl	.L158
	movl	%r15d, %edx
.L161:
	testl	%edx, %edx
	js	.L158
.L159:
	movl	(%rbx), %eax
	movl	%r14d, (%rbx)
	movl	%eax, 0(%rbp)
	leaq	8(%rbp), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	jmp	.L140
.L141:
	movl	0(%r13), %eax
	movl	%eax, 8(%rsp)
	cmpl	%eax, %r14d
	jl	.L145
	jne	.L146
	movq	16(%rbp), %rax
	movq	%rax, 16(%rsp)
	movq	16(%r13), %rdx
	movq	%rdx, 24(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L147
	movq	8(%r13), %rsi
	movq	8(%rbp), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L148
.L147:
	movq	16(%rsp), %rax
	movq	24(%rsp), %rcx
	subq	%rcx, %rax
	cmpq	$2147483647, %rax
	jg	.L146
	cmpq	$-2147483648, %rax
	jl	.L145
	movl	%eax, %edx
.L148:
	testl	%edx, %edx
	js	.L145
.L146:
	movl	8(%rsp), %eax
	cmpl	%eax, %r15d
	jl	.L150
	jne	.L151
	movq	16(%r12), %r14
	movq	16(%r13), %rbp
	cmpq	%rbp, %r14
	movq	%rbp, %rdx
	cmovbe	%r14, %rdx
	testq	%rdx, %rdx
	je	.L152
	movq	8(%r13), %rsi
	movq	8(%r12), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L153
.L152:
	subq	%rbp, %r14
	cmpq	$2147483647, %r14
	jg	.L151
	cmpq	$-2147483648, %r14
	jl	.L150
	movl	%r14d, %edx
.L153:
	testl	%edx, %edx
	js	.L150
.L151:
	movl	(%rbx), %eax
	movl	%r15d, (%rbx)
	movl	%eax, (%r12)
	leaq	8(%r12), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	jmp	.L140
.L145:
	movl	(%rbx), %eax
	movl	%r14d, (%rbx)
	movl	%eax, 0(%rbp)
	leaq	8(%rbp), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	jmp	.L140
.L150:
	movl	(%rbx), %eax
	movl	8(%rsp), %ecx
	movl	%ecx, (%rbx)
	movl	%eax, 0(%r13)
	leaq	8(%r13), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
.L140:
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L154:
	.cfi_restore_state
	movl	(%rbx), %eax
	movl	%r15d, (%rbx)
	movl	%eax, (%r12)
	leaq	8(%r12), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	jmp	.L140
.L158:
	movl	(%rbx), %eax
	movl	8(%rsp), %ecx
	movl	%ecx, (%rbx)
	movl	%eax, 0(%r13)
	leaq	8(%r13), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	jmp	.L140
	.cfi_endproc
.LFE3856:
	.size	_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_, .-_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_
	.section	.text._ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_,"axG",@progbits,_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_,comdat
	.weak	_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_
	.type	_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_, @function
_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_:
.LFB3857:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdx, %r15
	movq	%rdi, %rbx
	movq	%rsi, %r14
	jmp	.L175
.L167:
	movq	16(%rsp), %rax
	subq	%r13, %rax
	movl	$2147483648, %esi
	cmpq	%rsi, %rax
	jge	.L166
	movabsq	$-2147483649, %rdi
	cmpq	%rdi, %rax
	jle	.L165
	movl	%eax, %edx
.L168:
	testl	%edx, %edx
	jns	.L166
.L165:
	addq	$40, %rbx
.L164:
	movq	%rbx, 8(%rsp)
	movl	(%rbx), %r12d
	cmpl	%ebp, %r12d
	jl	.L165
	jne	.L166
	movq	16(%rbx), %rcx
	movq	%rcx, 16(%rsp)
	movq	16(%r15), %r13
	cmpq	%r13, %rcx
	movq	%rcx, %rdx
	cmova	%r13, %rdx
	testq	%rdx, %rdx
	je	.L167
	movq	8(%r15), %rsi
	movq	8(%rbx), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L168
	jmp	.L167
.L166:
	leaq	-40(%r14), %rbx
	jmp	.L169
.L172:
	movq	16(%rsp), %rax
	movq	24(%rsp), %rdi
	subq	%rdi, %rax
	movl	$2147483648, %esi
	cmpq	%rsi, %rax
	jge	.L171
	movabsq	$-2147483649, %rdi
	cmpq	%rdi, %rax
	jle	.L170
	movl	%eax, %edx
.L173:
	testl	%edx, %edx
	jns	.L171
.L170:
	subq	$40, %rbx
.L169:
	movq	%rbx, %r14
	movl	(%rbx), %r13d
	cmpl	%r13d, %ebp
	jl	.L170
	jne	.L171
	movq	16(%r15), %rax
	movq	%rax, 16(%rsp)
	movq	16(%rbx), %rdx
	movq	%rdx, 24(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L172
	movq	8(%rbx), %rsi
	movq	8(%r15), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L173
	jmp	.L172
.L171:
	movq	8(%rsp), %rbx
	cmpq	%r14, %rbx
	jnb	.L176
	movl	%r13d, (%rbx)
	movl	%r12d, (%r14)
	leaq	8(%r14), %rsi
	leaq	8(%rbx), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_@PLT
	addq	$40, %rbx
.L175:
	movl	(%r15), %ebp
	jmp	.L164
.L176:
	movq	8(%rsp), %rax
	addq	$40, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3857:
	.size	_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_, .-_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_
	.section	.text._ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_,"axG",@progbits,_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_,comdat
	.weak	_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_
	.type	_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_, @function
_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_:
.LFB3864:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	movq	%rdi, %rbp
	movl	(%rdi), %eax
	movl	%eax, (%rsp)
	leaq	24(%rsp), %rax
	movq	%rax, 8(%rsp)
	movq	8(%rdi), %rax
	leaq	24(%rdi), %rbx
	cmpq	%rbx, %rax
	je	.L200
	movq	%rax, 8(%rsp)
	movq	24(%rdi), %rax
	movq	%rax, 24(%rsp)
.L180:
	movq	16(%rbp), %rax
	movq	%rax, 16(%rsp)
	movq	%rbx, 8(%rbp)
	movq	$0, 16(%rbp)
	movb	$0, 24(%rbp)
	subq	$16, %rbp
	jmp	.L181
.L200:
	movq	16(%rdi), %rdx
	addq	$1, %rdx
	je	.L180
	leaq	24(%rsp), %rdi
	movq	%rbx, %rsi
	call	memcpy@PLT
	jmp	.L180
.L203:
	movq	-8(%r12), %rdx
	testq	%rdx, %rdx
	jne	.L201
.L184:
	movq	-8(%r12), %rax
	movq	%rax, 32(%r12)
	movq	24(%r12), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L183
.L201:
	cmpq	$1, %rdx
	je	.L202
	movq	%r12, %rsi
	call	memcpy@PLT
	jmp	.L184
.L202:
	movzbl	(%r12), %eax
	movb	%al, (%rdi)
	jmp	.L184
.L190:
	subq	%r15, %r14
	movl	$2147483648, %eax
	cmpq	%rax, %r14
	jge	.L189
	movabsq	$-2147483649, %rax
	cmpq	%rax, %r14
	jle	.L188
	movl	%r14d, %edx
.L191:
	testl	%edx, %edx
	jns	.L189
.L188:
	movl	%r12d, 16(%rbx)
	movq	24(%rbx), %rdi
	movq	-16(%rbx), %r12
	cmpq	%r12, %rbx
	je	.L203
	leaq	40(%rbp), %rax
	cmpq	%rax, %rdi
	je	.L186
	movq	40(%rbx), %rax
	movq	%r12, 24(%rbx)
	movq	-8(%rbx), %rdx
	movq	%rdx, 32(%rbx)
	movq	(%rbx), %rdx
	movq	%rdx, 40(%rbx)
	testq	%rdi, %rdi
	je	.L187
	movq	%rdi, -16(%rbx)
	movq	%rax, (%rbx)
.L183:
	movq	$0, -8(%rbx)
	movq	-16(%rbx), %rax
	movb	$0, (%rax)
	subq	$40, %rbp
.L181:
	movl	(%rsp), %r13d
	movq	%rbp, %rbx
	movl	-24(%rbp), %r12d
	cmpl	%r12d, %r13d
	jl	.L188
	jne	.L189
	movq	16(%rsp), %r14
	movq	-8(%rbp), %r15
	cmpq	%r15, %r14
	movq	%r15, %rdx
	cmovbe	%r14, %rdx
	testq	%rdx, %rdx
	je	.L190
	movq	-16(%rbp), %rsi
	movq	8(%rsp), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L191
	jmp	.L190
.L189:
	leaq	16(%rbp), %rbx
	movl	%r13d, 16(%rbp)
	movq	8(%rbx), %rdi
	movq	8(%rsp), %rax
	leaq	24(%rsp), %rdx
	cmpq	%rdx, %rax
	je	.L204
	leaq	24(%rbx), %rdx
	cmpq	%rdx, %rdi
	je	.L196
	movq	24(%rbx), %rdx
	movq	%rax, 8(%rbx)
	movq	16(%rsp), %rax
	movq	%rax, 16(%rbx)
	movq	24(%rsp), %rax
	movq	%rax, 24(%rbx)
	testq	%rdi, %rdi
	je	.L197
	movq	%rdi, 8(%rsp)
	movq	%rdx, 24(%rsp)
.L195:
	movq	$0, 16(%rsp)
	movq	8(%rsp), %rax
	movb	$0, (%rax)
	movq	8(%rsp), %rdi
	leaq	24(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L178
	movq	24(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L178:
	addq	$56, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L204:
	.cfi_restore_state
	movq	16(%rsp), %rdx
	testq	%rdx, %rdx
	jne	.L205
.L193:
	movq	16(%rsp), %rax
	movq	%rax, 16(%rbx)
	movq	8(%rbx), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L195
.L205:
	cmpq	$1, %rdx
	je	.L206
	leaq	24(%rsp), %rsi
	call	memcpy@PLT
	jmp	.L193
.L206:
	movzbl	24(%rsp), %eax
	movb	%al, (%rdi)
	jmp	.L193
.L186:
	movq	%r12, 24(%rbx)
	movq	-8(%rbx), %rax
	movq	%rax, 32(%rbx)
	movq	(%rbx), %rax
	movq	%rax, 40(%rbx)
.L187:
	movq	%rbx, -16(%rbx)
	jmp	.L183
.L196:
	movq	%rax, 8(%rbx)
	movq	16(%rsp), %rax
	movq	%rax, 16(%rbx)
	movq	24(%rsp), %rax
	movq	%rax, 24(%rbx)
.L197:
	leaq	24(%rsp), %rax
	movq	%rax, 8(%rsp)
	jmp	.L195
	.cfi_endproc
.LFE3864:
	.size	_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_, .-_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_
	.section	.text._ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_,"axG",@progbits,_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_,comdat
	.weak	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_
	.type	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_, @function
_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_:
.LFB3811:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$88, %rsp
	.cfi_def_cfa_offset 144
	movq	%rsi, 16(%rsp)
	cmpq	%rsi, %rdi
	je	.L207
	movq	%rdi, %r15
	leaq	40(%rdi), %rax
	cmpq	%rax, %rsi
	je	.L207
	leaq	64(%rdi), %r14
	leaq	56(%rsp), %rax
	movq	%rax, 8(%rsp)
	jmp	.L231
.L211:
	movq	24(%rsp), %rax
	subq	%r13, %rax
	movl	$2147483648, %ecx
	cmpq	%rcx, %rax
	jge	.L210
	movabsq	$-2147483649, %rcx
	cmpq	%rcx, %rax
	jle	.L209
	movl	%eax, %edx
.L212:
	testl	%edx, %edx
	js	.L209
.L210:
	movq	%rbp, %rdi
	call	_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_
.L230:
	leaq	40(%r14), %rax
	addq	$16, %r14
	cmpq	%r14, 16(%rsp)
	je	.L207
	movq	%rax, %r14
.L231:
	leaq	-24(%r14), %rbp
	movq	%r14, %rbx
	movl	-24(%r14), %r12d
	movl	(%r15), %eax
	cmpl	%eax, %r12d
	jl	.L209
	jne	.L210
	movq	-8(%r14), %rax
	movq	%rax, 24(%rsp)
	movq	16(%r15), %r13
	cmpq	%r13, %rax
	movq	%rax, %rdx
	cmova	%r13, %rdx
	testq	%rdx, %rdx
	je	.L211
	movq	8(%r15), %rsi
	movq	-16(%r14), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L212
	jmp	.L211
.L209:
	movl	%r12d, 32(%rsp)
	movq	8(%rsp), %rax
	movq	%rax, 40(%rsp)
	movq	-16(%rbx), %rax
	cmpq	%rbx, %rax
	je	.L235
	movq	%rax, 40(%rsp)
	movq	(%rbx), %rax
	movq	%rax, 56(%rsp)
.L214:
	movq	-8(%rbx), %rax
	movq	%rax, 48(%rsp)
	movq	%rbx, -16(%rbx)
	movq	$0, -8(%rbx)
	movb	$0, (%rbx)
	subq	%r15, %rbp
	movq	%rbp, %r13
	sarq	$3, %r13
	movabsq	$-3689348814741910323, %rax
	imulq	%rax, %r13
	testq	%rbp, %rbp
	jle	.L215
	leaq	-40(%r14), %rbx
	jmp	.L222
.L235:
	movq	-8(%rbx), %rdx
	addq	$1, %rdx
	je	.L214
	leaq	56(%rsp), %rdi
	movq	%rbx, %rsi
	call	memcpy@PLT
	jmp	.L214
.L237:
	movq	-8(%r12), %rdx
	testq	%rdx, %rdx
	jne	.L236
.L218:
	movq	-8(%r12), %rax
	movq	%rax, 32(%r12)
	movq	24(%r12), %rdx
	movb	$0, (%rdx,%rax)
.L217:
	movq	$0, -8(%rbp)
	movq	-16(%rbp), %rax
	movb	$0, (%rax)
	subq	$1, %r13
	subq	$40, %rbx
	testq	%r13, %r13
	jle	.L215
.L222:
	movq	%rbx, %rbp
	movl	-24(%rbx), %eax
	movl	%eax, 16(%rbx)
	movq	24(%rbx), %rdi
	movq	-16(%rbx), %r12
	cmpq	%r12, %rbx
	je	.L237
	leaq	40(%rbx), %rax
	cmpq	%rax, %rdi
	je	.L220
	movq	40(%rbx), %rax
	movq	%r12, 24(%rbx)
	movq	-8(%rbx), %rdx
	movq	%rdx, 32(%rbx)
	movq	(%rbx), %rdx
	movq	%rdx, 40(%rbx)
	testq	%rdi, %rdi
	je	.L221
	movq	%rdi, -16(%rbx)
	movq	%rax, (%rbx)
	jmp	.L217
.L236:
	cmpq	$1, %rdx
	je	.L238
	movq	%r12, %rsi
	call	memcpy@PLT
	jmp	.L218
.L238:
	movzbl	(%r12), %eax
	movb	%al, (%rdi)
	jmp	.L218
.L215:
	movl	32(%rsp), %eax
	movl	%eax, (%r15)
	movq	8(%r15), %rdi
	movq	40(%rsp), %rax
	movq	8(%rsp), %rsi
	cmpq	%rsi, %rax
	je	.L239
	leaq	24(%r15), %rdx
	cmpq	%rdx, %rdi
	je	.L227
	movq	24(%r15), %rdx
	movq	%rax, 8(%r15)
	movq	48(%rsp), %rax
	movq	%rax, 16(%r15)
	movq	56(%rsp), %rax
	movq	%rax, 24(%r15)
	testq	%rdi, %rdi
	je	.L228
	movq	%rdi, 40(%rsp)
	movq	%rdx, 56(%rsp)
.L226:
	movq	$0, 48(%rsp)
	movq	40(%rsp), %rax
	movb	$0, (%rax)
	movq	40(%rsp), %rdi
	movq	8(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L230
	movq	56(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	jmp	.L230
.L239:
	movq	48(%rsp), %rdx
	testq	%rdx, %rdx
	jne	.L240
.L224:
	movq	48(%rsp), %rax
	movq	%rax, 16(%r15)
	movq	8(%r15), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L226
.L240:
	cmpq	$1, %rdx
	je	.L241
	leaq	56(%rsp), %rsi
	call	memcpy@PLT
	jmp	.L224
.L241:
	movzbl	56(%rsp), %eax
	movb	%al, (%rdi)
	jmp	.L224
.L227:
	movq	%rax, 8(%r15)
	movq	48(%rsp), %rax
	movq	%rax, 16(%r15)
	movq	56(%rsp), %rax
	movq	%rax, 24(%r15)
.L228:
	leaq	56(%rsp), %rax
	movq	%rax, 40(%rsp)
	jmp	.L226
.L220:
	movq	%r12, 24(%rbx)
	movq	-8(%rbx), %rax
	movq	%rax, 32(%rbx)
	movq	(%rbx), %rax
	movq	%rax, 40(%rbx)
.L221:
	movq	%rbp, -16(%rbp)
	jmp	.L217
.L207:
	addq	$88, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3811:
	.size	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_, .-_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_
	.section	.text._ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_,"axG",@progbits,_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_,comdat
	.weak	_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_
	.type	_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_, @function
_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_:
.LFB3928:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdi, %r15
	movq	%rsi, %rbp
	movq	%rdx, 8(%rsp)
	movq	%rcx, %r14
	leaq	-1(%rsi), %rax
	movq	%rax, %r12
	shrq	$63, %r12
	addq	%rax, %r12
	sarq	%r12
	cmpq	%rdx, %rsi
	jg	.L253
.L243:
	leaq	0(%rbp,%rbp,4), %rax
	leaq	(%r15,%rax,8), %rbx
	movl	(%r14), %eax
	movl	%eax, (%rbx)
	movq	8(%rbx), %rdi
	movq	8(%r14), %rax
	leaq	24(%r14), %rsi
	cmpq	%rsi, %rax
	je	.L263
	leaq	24(%rbx), %rdx
	cmpq	%rdx, %rdi
	je	.L258
	movq	24(%rbx), %rdx
	movq	%rax, 8(%rbx)
	movq	16(%r14), %rax
	movq	%rax, 16(%rbx)
	movq	24(%r14), %rax
	movq	%rax, 24(%rbx)
	testq	%rdi, %rdi
	je	.L259
	movq	%rdi, 8(%r14)
	movq	%rdx, 24(%r14)
.L255:
	movq	$0, 16(%r14)
	movq	8(%r14), %rax
	movb	$0, (%rax)
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L245:
	.cfi_restore_state
	movq	16(%rsp), %rax
	movq	24(%rsp), %rcx
	subq	%rcx, %rax
	movl	$2147483648, %ecx
	cmpq	%rcx, %rax
	jge	.L243
	movabsq	$-2147483649, %rcx
	cmpq	%rcx, %rax
	jle	.L244
	movl	%eax, %edx
.L246:
	testl	%edx, %edx
	jns	.L243
.L244:
	leaq	0(%rbp,%rbp,4), %rax
	leaq	(%r15,%rax,8), %rbp
	movl	%r13d, 0(%rbp)
	movq	8(%rbp), %rdi
	movq	8(%rbx), %rax
	leaq	24(%rbx), %rsi
	cmpq	%rsi, %rax
	je	.L264
	leaq	24(%rbp), %rdx
	cmpq	%rdx, %rdi
	je	.L251
	movq	24(%rbp), %rdx
	movq	%rax, 8(%rbp)
	movq	16(%rbx), %rax
	movq	%rax, 16(%rbp)
	movq	24(%rbx), %rax
	movq	%rax, 24(%rbp)
	testq	%rdi, %rdi
	je	.L252
	movq	%rdi, 8(%rbx)
	movq	%rdx, 24(%rbx)
.L248:
	movq	$0, 16(%rbx)
	movq	8(%rbx), %rax
	movb	$0, (%rax)
	leaq	-1(%r12), %rdx
	movq	%rdx, %rax
	shrq	$63, %rax
	addq	%rdx, %rax
	sarq	%rax
	movq	%r12, %rbp
	cmpq	%r12, 8(%rsp)
	jge	.L243
	movq	%rax, %r12
.L253:
	leaq	(%r12,%r12,4), %rax
	leaq	(%r15,%rax,8), %rbx
	movl	(%rbx), %r13d
	movl	(%r14), %eax
	cmpl	%eax, %r13d
	jl	.L244
	jne	.L243
	movq	16(%rbx), %rax
	movq	%rax, 16(%rsp)
	movq	16(%r14), %rdx
	movq	%rdx, 24(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L245
	movq	8(%r14), %rsi
	movq	8(%rbx), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L246
	jmp	.L245
.L264:
	cmpq	%rbx, %rbp
	je	.L248
	movq	16(%rbx), %rdx
	testq	%rdx, %rdx
	jne	.L265
.L249:
	movq	16(%rbx), %rax
	movq	%rax, 16(%rbp)
	movq	8(%rbp), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L248
.L265:
	cmpq	$1, %rdx
	je	.L266
	call	memcpy@PLT
	jmp	.L249
.L266:
	movzbl	24(%rbx), %eax
	movb	%al, (%rdi)
	jmp	.L249
.L263:
	leaq	8(%r14), %rdx
	leaq	8(%rbx), %rax
	cmpq	%rax, %rdx
	je	.L255
	movq	16(%r14), %rdx
	testq	%rdx, %rdx
	jne	.L267
.L256:
	movq	16(%r14), %rax
	movq	%rax, 16(%rbx)
	movq	8(%rbx), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L255
.L267:
	cmpq	$1, %rdx
	je	.L268
	call	memcpy@PLT
	jmp	.L256
.L268:
	movzbl	24(%r14), %eax
	movb	%al, (%rdi)
	jmp	.L256
.L258:
	movq	%rax, 8(%rbx)
	movq	16(%r14), %rax
	movq	%rax, 16(%rbx)
	movq	24(%r14), %rax
	movq	%rax, 24(%rbx)
.L259:
	movq	%rsi, 8(%r14)
	jmp	.L255
.L251:
	movq	%rax, 8(%rbp)
	movq	16(%rbx), %rax
	movq	%rax, 16(%rbp)
	movq	24(%rbx), %rax
	movq	%rax, 24(%rbp)
.L252:
	movq	%rsi, 8(%rbx)
	jmp	.L248
	.cfi_endproc
.LFE3928:
	.size	_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_, .-_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_
	.section	.text._ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_,"axG",@progbits,_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_,comdat
	.weak	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_
	.type	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_, @function
_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_:
.LFB3908:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$88, %rsp
	.cfi_def_cfa_offset 144
	movq	%rdi, %rbp
	movq	%rsi, 16(%rsp)
	movq	%rdx, 24(%rsp)
	movq	%rcx, %r15
	leaq	-1(%rdx), %rax
	movq	%rax, %r14
	shrq	$63, %r14
	addq	%rax, %r14
	sarq	%r14
	cmpq	%r14, %rsi
	jge	.L291
	movq	%rsi, %r12
	jmp	.L280
.L292:
	movq	%r13, %rbx
.L271:
	leaq	(%rbx,%rbx,4), %rax
	leaq	0(%rbp,%rax,8), %r13
	leaq	(%r12,%r12,4), %rax
	leaq	0(%rbp,%rax,8), %r12
	movl	0(%r13), %eax
	movl	%eax, (%r12)
	movq	8(%r12), %rdi
	movq	8(%r13), %rax
	leaq	24(%r13), %rsi
	cmpq	%rsi, %rax
	je	.L296
	leaq	24(%r12), %rdx
	cmpq	%rdx, %rdi
	je	.L278
	movq	24(%r12), %rdx
	movq	%rax, 8(%r12)
	movq	16(%r13), %rax
	movq	%rax, 16(%r12)
	movq	24(%r13), %rax
	movq	%rax, 24(%r12)
	testq	%rdi, %rdi
	je	.L279
	movq	%rdi, 8(%r13)
	movq	%rdx, 24(%r13)
.L275:
	movq	$0, 16(%r13)
	movq	8(%r13), %rax
	movb	$0, (%rax)
	cmpq	%r14, %rbx
	jge	.L270
	movq	%rbx, %r12
.L280:
	leaq	1(%r12), %rax
	leaq	(%rax,%rax), %r13
	leaq	-1(%r13), %rbx
	leaq	(%rbx,%rbx,4), %rdx
	leaq	0(%rbp,%rdx,8), %rsi
	leaq	0(%r13,%rax,8), %rax
	leaq	0(%rbp,%rax,8), %rcx
	movl	(%rcx), %edx
	movl	(%rsi), %eax
	cmpl	%eax, %edx
	jl	.L271
	jne	.L292
	movq	16(%rcx), %rax
	movq	%rax, (%rsp)
	movq	16(%rsi), %rdx
	movq	%rdx, 8(%rsp)
	cmpq	%rdx, %rax
	cmovbe	%rax, %rdx
	testq	%rdx, %rdx
	je	.L272
	movq	8(%rsi), %rsi
	movq	8(%rcx), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L273
.L272:
	movq	(%rsp), %rax
	movq	8(%rsp), %rcx
	subq	%rcx, %rax
	movl	$2147483648, %ecx
	cmpq	%rcx, %rax
	jge	.L293
	movabsq	$-2147483649, %rcx
	cmpq	%rcx, %rax
	jle	.L271
	movl	%eax, %edx
.L273:
	testl	%edx, %edx
	cmovns	%r13, %rbx
	jmp	.L271
.L293:
	movq	%r13, %rbx
	jmp	.L271
.L296:
	cmpq	%r13, %r12
	je	.L275
	movq	16(%r13), %rdx
	testq	%rdx, %rdx
	jne	.L297
.L276:
	movq	16(%r13), %rax
	movq	%rax, 16(%r12)
	movq	8(%r12), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L275
.L297:
	cmpq	$1, %rdx
	je	.L298
	call	memcpy@PLT
	jmp	.L276
.L298:
	movzbl	24(%r13), %eax
	movb	%al, (%rdi)
	jmp	.L276
.L291:
	movq	16(%rsp), %rbx
.L270:
	movq	24(%rsp), %rax
	testb	$1, %al
	jne	.L281
	subq	$2, %rax
	movq	%rax, %rdx
	shrq	$63, %rdx
	addq	%rdx, %rax
	sarq	%rax
	cmpq	%rbx, %rax
	je	.L299
.L281:
	movl	(%r15), %eax
	movl	%eax, 32(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 40(%rsp)
	movq	8(%r15), %rax
	leaq	24(%r15), %r12
	cmpq	%r12, %rax
	je	.L300
	movq	%rax, 40(%rsp)
	movq	24(%r15), %rax
	movq	%rax, 56(%rsp)
.L289:
	movq	16(%r15), %rax
	movq	%rax, 48(%rsp)
	movq	%r12, 8(%r15)
	movq	$0, 16(%r15)
	movb	$0, 24(%r15)
	leaq	32(%rsp), %rcx
	leaq	79(%rsp), %r8
	movq	16(%rsp), %rdx
	movq	%rbx, %rsi
	movq	%rbp, %rdi
	call	_ZSt11__push_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops14_Iter_less_valEEvT_T0_SI_T1_RT2_
	movq	40(%rsp), %rdi
	leaq	56(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L269
	movq	56(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L269:
	addq	$88, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L299:
	.cfi_restore_state
	leaq	1(%rbx,%rbx), %r13
	leaq	0(%r13,%r13,4), %rax
	leaq	0(%rbp,%rax,8), %r12
	leaq	(%rbx,%rbx,4), %rax
	leaq	0(%rbp,%rax,8), %rbx
	movl	(%r12), %eax
	movl	%eax, (%rbx)
	movq	8(%rbx), %rdi
	movq	8(%r12), %rax
	leaq	24(%r12), %rsi
	cmpq	%rsi, %rax
	je	.L301
	leaq	24(%rbx), %rdx
	cmpq	%rdx, %rdi
	je	.L286
	movq	24(%rbx), %rdx
	movq	%rax, 8(%rbx)
	movq	16(%r12), %rax
	movq	%rax, 16(%rbx)
	movq	24(%r12), %rax
	movq	%rax, 24(%rbx)
	testq	%rdi, %rdi
	je	.L287
	movq	%rdi, 8(%r12)
	movq	%rdx, 24(%r12)
.L283:
	movq	$0, 16(%r12)
	movq	8(%r12), %rax
	movb	$0, (%rax)
	movq	%r13, %rbx
	jmp	.L281
.L301:
	cmpq	%r12, %rbx
	je	.L283
	movq	16(%r12), %rdx
	testq	%rdx, %rdx
	jne	.L302
.L284:
	movq	16(%r12), %rax
	movq	%rax, 16(%rbx)
	movq	8(%rbx), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L283
.L302:
	cmpq	$1, %rdx
	je	.L303
	call	memcpy@PLT
	jmp	.L284
.L303:
	movzbl	24(%r12), %eax
	movb	%al, (%rdi)
	jmp	.L284
.L300:
	movq	16(%r15), %rdx
	addq	$1, %rdx
	je	.L289
	leaq	56(%rsp), %rdi
	movq	%r12, %rsi
	call	memcpy@PLT
	jmp	.L289
.L286:
	movq	%rax, 8(%rbx)
	movq	16(%r12), %rax
	movq	%rax, 16(%rbx)
	movq	24(%r12), %rax
	movq	%rax, 24(%rbx)
.L287:
	movq	%rsi, 8(%r12)
	jmp	.L283
.L278:
	movq	%rax, 8(%r12)
	movq	16(%r13), %rax
	movq	%rax, 16(%r12)
	movq	24(%r13), %rax
	movq	%rax, 24(%r12)
.L279:
	movq	%rsi, 8(%r13)
	jmp	.L275
	.cfi_endproc
.LFE3908:
	.size	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_, .-_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_
	.section	.text._ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_,"axG",@progbits,_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_,comdat
	.weak	_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
	.type	_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_, @function
_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_:
.LFB3884:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$152, %rsp
	.cfi_def_cfa_offset 208
	movq	%rdi, 16(%rsp)
	subq	%rdi, %rsi
	cmpq	$40, %rsi
	jle	.L304
	sarq	$3, %rsi
	movabsq	$-3689348814741910323, %rax
	imulq	%rax, %rsi
	movq	%rsi, 24(%rsp)
	leaq	-2(%rsi), %rdx
	movq	%rdx, %rax
	shrq	$63, %rax
	addq	%rdx, %rax
	sarq	%rax
	movq	%rax, %r13
	leaq	(%rax,%rax,4), %rax
	leaq	24(%rdi,%rax,8), %rbx
	leaq	72(%rsp), %rbp
	leaq	120(%rsp), %r15
	leaq	96(%rsp), %rax
	movq	%rax, 32(%rsp)
	jmp	.L315
.L319:
	movq	-8(%rbx), %r12
	movq	%r12, %rax
	addq	$1, %rax
	movq	%rax, 40(%rsp)
	jne	.L318
	movq	8(%rsp), %rax
	movq	$0, -8(%rax)
	movb	$0, (%rax)
	movl	%r14d, 96(%rsp)
	movq	%r15, 104(%rsp)
	movq	$-1, %r12
	jmp	.L310
.L318:
	movq	%rax, %rdx
	movq	%rbx, %rsi
	movq	%rbp, %rdi
	call	memcpy@PLT
	movq	8(%rsp), %rax
	movq	$0, -8(%rax)
	movb	$0, (%rax)
	movl	%r14d, 96(%rsp)
	movq	%r15, 104(%rsp)
.L308:
	movq	40(%rsp), %rdx
	movq	%rbp, %rsi
	movq	%r15, %rdi
	call	memcpy@PLT
	jmp	.L310
.L320:
	movq	%r12, %rax
	addq	$1, %rax
	movq	%rax, 40(%rsp)
	jne	.L308
	movq	$-1, %r12
	jmp	.L310
.L321:
	movq	56(%rsp), %rdi
	leaq	72(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L304
	movq	72(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L304:
	addq	$152, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L314:
	.cfi_restore_state
	subq	$40, %rbx
.L315:
	movq	%rbx, 8(%rsp)
	movl	-24(%rbx), %r14d
	movl	%r14d, 48(%rsp)
	movq	%rbp, 56(%rsp)
	movq	-16(%rbx), %rax
	cmpq	%rbx, %rax
	je	.L319
	movq	%rax, 56(%rsp)
	movq	(%rbx), %rdx
	movq	%rdx, 72(%rsp)
	movq	-8(%rbx), %r12
	movq	%r12, 64(%rsp)
	movq	%rbx, -16(%rbx)
	movq	$0, -8(%rbx)
	movb	$0, (%rbx)
	movl	%r14d, 96(%rsp)
	movq	%r15, 104(%rsp)
	cmpq	%rbp, %rax
	je	.L320
	movq	%rax, 104(%rsp)
	movq	72(%rsp), %rax
	movq	%rax, 120(%rsp)
.L310:
	movq	%r12, 112(%rsp)
	movq	%rbp, 56(%rsp)
	movq	$0, 64(%rsp)
	movb	$0, 72(%rsp)
	movq	32(%rsp), %rcx
	movq	24(%rsp), %rdx
	movq	%r13, %rsi
	movq	16(%rsp), %rdi
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_
	movq	104(%rsp), %rdi
	cmpq	%r15, %rdi
	je	.L311
	movq	120(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L311:
	testq	%r13, %r13
	je	.L321
	subq	$1, %r13
	movq	56(%rsp), %rdi
	cmpq	%rbp, %rdi
	je	.L314
	movq	72(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	jmp	.L314
	.cfi_endproc
.LFE3884:
	.size	_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_, .-_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
	.section	.text._ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_,"axG",@progbits,_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_,comdat
	.weak	_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_
	.type	_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_, @function
_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_:
.LFB3854:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$136, %rsp
	.cfi_def_cfa_offset 192
	movq	%rdi, %r12
	movq	%rsi, %rbp
	movq	%rdx, %r14
	leaq	31(%rsp), %rdx
	call	_ZSt11__make_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
	cmpq	%r14, %rbp
	jnb	.L322
	leaq	24(%rbp), %rbx
	subq	%r12, %rbp
	sarq	$3, %rbp
	movabsq	$-3689348814741910323, %rax
	imulq	%rax, %rbp
	movq	%rbp, 8(%rsp)
	jmp	.L338
.L326:
	movq	16(%rsp), %rax
	subq	%r15, %rax
	cmpq	$2147483647, %rax
	jg	.L325
	cmpq	$-2147483648, %rax
	jl	.L324
	movl	%eax, %edx
.L327:
	testl	%edx, %edx
	js	.L324
.L325:
	leaq	40(%rbx), %rax
	addq	$16, %rbx
	cmpq	%r14, %rbx
	jnb	.L322
	movq	%rax, %rbx
.L338:
	movq	%rbx, %rbp
	movl	-24(%rbx), %r13d
	movl	(%r12), %eax
	cmpl	%eax, %r13d
	jl	.L324
	jne	.L325
	movq	-8(%rbx), %rax
	movq	%rax, 16(%rsp)
	movq	16(%r12), %r15
	cmpq	%r15, %rax
	movq	%rax, %rdx
	cmova	%r15, %rdx
	testq	%rdx, %rdx
	je	.L326
	movq	8(%r12), %rsi
	movq	-16(%rbx), %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L327
	jmp	.L326
.L324:
	movl	%r13d, 32(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 40(%rsp)
	movq	-16(%rbp), %rax
	cmpq	%rax, %rbp
	je	.L341
	movq	%rax, 40(%rsp)
	movq	0(%rbp), %rax
	movq	%rax, 56(%rsp)
.L329:
	movq	-8(%rbp), %rax
	movq	%rax, 48(%rsp)
	movq	%rbp, -16(%rbp)
	movq	$0, -8(%rbp)
	movb	$0, 0(%rbp)
	movl	(%r12), %eax
	movl	%eax, -24(%rbp)
	movq	8(%r12), %rax
	leaq	24(%r12), %rsi
	cmpq	%rsi, %rax
	je	.L342
	movq	%rax, -16(%rbp)
	movq	16(%r12), %rax
	movq	%rax, -8(%rbp)
	movq	24(%r12), %rax
	movq	%rax, 0(%rbp)
	movq	%rsi, 8(%r12)
.L331:
	movq	$0, 16(%r12)
	movq	8(%r12), %rax
	movb	$0, (%rax)
	movl	32(%rsp), %eax
	movl	%eax, 80(%rsp)
	leaq	104(%rsp), %rax
	movq	%rax, 88(%rsp)
	movq	40(%rsp), %rax
	leaq	56(%rsp), %rdx
	cmpq	%rdx, %rax
	je	.L343
	movq	%rax, 88(%rsp)
	movq	56(%rsp), %rax
	movq	%rax, 104(%rsp)
.L335:
	movq	48(%rsp), %rax
	movq	%rax, 96(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 40(%rsp)
	movq	$0, 48(%rsp)
	movb	$0, 56(%rsp)
	leaq	80(%rsp), %rcx
	movq	8(%rsp), %rdx
	movl	$0, %esi
	movq	%r12, %rdi
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_
	movq	88(%rsp), %rdi
	leaq	104(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L336
	movq	104(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L336:
	movq	40(%rsp), %rdi
	leaq	56(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L325
	movq	56(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	jmp	.L325
.L341:
	movq	-8(%rax), %rdx
	addq	$1, %rdx
	je	.L329
	leaq	56(%rsp), %rdi
	movq	%rbp, %rsi
	call	memcpy@PLT
	jmp	.L329
.L342:
	leaq	8(%r12), %rdx
	leaq	-16(%rbx), %rax
	cmpq	%rax, %rdx
	je	.L331
	movq	16(%r12), %rdx
	testq	%rdx, %rdx
	jne	.L344
.L332:
	movq	16(%r12), %rax
	movq	%rax, -8(%rbp)
	movb	$0, 0(%rbp,%rax)
	jmp	.L331
.L344:
	cmpq	$1, %rdx
	je	.L345
	movq	%rbp, %rdi
	call	memcpy@PLT
	jmp	.L332
.L345:
	movzbl	24(%r12), %eax
	movb	%al, 0(%rbp)
	jmp	.L332
.L343:
	movq	48(%rsp), %rdx
	addq	$1, %rdx
	je	.L335
	leaq	104(%rsp), %rdi
	leaq	56(%rsp), %rsi
	call	memcpy@PLT
	jmp	.L335
.L322:
	addq	$136, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3854:
	.size	_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_, .-_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_
	.section	.text._ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_,"axG",@progbits,_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_,comdat
	.weak	_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
	.type	_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_, @function
_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_:
.LFB3855:
	.cfi_startproc
	movq	%rsi, %rax
	subq	%rdi, %rax
	cmpq	$40, %rax
	jle	.L361
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$120, %rsp
	.cfi_def_cfa_offset 176
	movq	%rdi, %rbp
	leaq	-16(%rsi), %r12
	leaq	40(%rsp), %r14
	leaq	24(%rdi), %rax
	movq	%rax, 8(%rsp)
	leaq	88(%rsp), %r15
	jmp	.L358
.L367:
	movq	-8(%r12), %rdx
	addq	$1, %rdx
	je	.L349
	movq	%r12, %rsi
	movq	%r14, %rdi
	call	memcpy@PLT
	jmp	.L349
.L368:
	leaq	-16(%r12), %rdx
	leaq	8(%rbp), %rax
	cmpq	%rax, %rdx
	je	.L351
	movq	16(%rbp), %rdx
	testq	%rdx, %rdx
	jne	.L364
.L352:
	movq	16(%rbp), %rax
	movq	%rax, -8(%rbx)
	movq	-16(%rbx), %rdx
	movb	$0, (%rdx,%rax)
	jmp	.L351
.L364:
	cmpq	$1, %rdx
	je	.L365
	movq	8(%rsp), %rsi
	movq	%rbx, %rdi
	call	memcpy@PLT
	jmp	.L352
.L365:
	movzbl	24(%rbp), %eax
	movb	%al, (%rbx)
	jmp	.L352
.L369:
	movq	32(%rsp), %rdx
	addq	$1, %rdx
	je	.L355
	movq	%r14, %rsi
	movq	%r15, %rdi
	call	memcpy@PLT
	jmp	.L355
.L357:
	subq	$40, %r12
	cmpq	$40, %r13
	jle	.L366
.L358:
	leaq	-24(%r12), %r13
	movq	%r12, %rbx
	movl	-24(%r12), %eax
	movl	%eax, 16(%rsp)
	movq	%r14, 24(%rsp)
	movq	-16(%r12), %rax
	cmpq	%r12, %rax
	je	.L367
	movq	%rax, 24(%rsp)
	movq	(%r12), %rax
	movq	%rax, 40(%rsp)
.L349:
	movq	-8(%rbx), %rax
	movq	%rax, 32(%rsp)
	movq	%rbx, -16(%rbx)
	movq	$0, -8(%rbx)
	movb	$0, (%rbx)
	movl	0(%rbp), %eax
	movl	%eax, -24(%rbx)
	movq	8(%rbp), %rax
	movq	8(%rsp), %rcx
	cmpq	%rcx, %rax
	je	.L368
	movq	%rax, -16(%rbx)
	movq	16(%rbp), %rax
	movq	%rax, -8(%rbx)
	movq	24(%rbp), %rax
	movq	%rax, (%rbx)
	movq	8(%rsp), %rax
	movq	%rax, 8(%rbp)
.L351:
	movq	$0, 16(%rbp)
	movq	8(%rbp), %rax
	movb	$0, (%rax)
	movl	16(%rsp), %eax
	movl	%eax, 64(%rsp)
	movq	%r15, 72(%rsp)
	movq	24(%rsp), %rax
	cmpq	%r14, %rax
	je	.L369
	movq	%rax, 72(%rsp)
	movq	40(%rsp), %rax
	movq	%rax, 88(%rsp)
.L355:
	movq	32(%rsp), %rax
	movq	%rax, 80(%rsp)
	movq	%r14, 24(%rsp)
	movq	$0, 32(%rsp)
	movb	$0, 40(%rsp)
	subq	%rbp, %r13
	leaq	64(%rsp), %rcx
	movq	%r13, %rdx
	sarq	$3, %rdx
	movabsq	$-3689348814741910323, %rax
	imulq	%rax, %rdx
	movl	$0, %esi
	movq	%rbp, %rdi
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElS9_NS0_5__ops15_Iter_less_iterEEvT_T0_SI_T1_T2_
	movq	72(%rsp), %rdi
	cmpq	%r15, %rdi
	je	.L356
	movq	88(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L356:
	movq	24(%rsp), %rdi
	cmpq	%r14, %rdi
	je	.L357
	movq	40(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
	jmp	.L357
.L366:
	addq	$120, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L361:
	.cfi_restore 3
	.cfi_restore 6
	.cfi_restore 12
	.cfi_restore 13
	.cfi_restore 14
	.cfi_restore 15
	ret
	.cfi_endproc
.LFE3855:
	.size	_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_, .-_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
	.section	.text._ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_,"axG",@progbits,_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_,comdat
	.weak	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_
	.type	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_, @function
_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_:
.LFB3710:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$24, %rsp
	.cfi_def_cfa_offset 80
	movq	%rsi, %rbx
	subq	%rdi, %rbx
	cmpq	$640, %rbx
	jle	.L370
	movq	%rdi, %rbp
	movq	%rdx, %r12
	movq	%rsi, %r13
	movabsq	$-3689348814741910323, %r15
	testq	%rdx, %rdx
	je	.L372
.L373:
	subq	$1, %r12
	movq	%r13, %r14
	sarq	$3, %rbx
	imulq	%r15, %rbx
	movq	%rbx, %rax
	shrq	$63, %rax
	addq	%rbx, %rax
	sarq	%rax
	leaq	(%rax,%rax,4), %rax
	leaq	0(%rbp,%rax,8), %rdx
	leaq	-40(%r13), %rcx
	leaq	40(%rbp), %rbx
	movq	%rbx, %rsi
	movq	%rbp, %rdi
	call	_ZSt22__move_median_to_firstIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_SH_T0_
	movq	%rbp, %rdx
	movq	%r13, %rsi
	movq	%rbx, %rdi
	call	_ZSt21__unguarded_partitionIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEET_SH_SH_SH_T0_
	movq	%rax, %rbx
	movq	%rax, %r13
	movq	%r12, %rdx
	movq	%r14, %rsi
	movq	%rax, %rdi
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_
	subq	%rbp, %rbx
	cmpq	$640, %rbx
	jle	.L370
	testq	%r12, %r12
	jne	.L373
.L372:
	movq	%r13, %rdx
	movq	%r13, %rsi
	movq	%rbp, %rdi
	call	_ZSt13__heap_selectIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_SH_T0_
	leaq	15(%rsp), %rdx
	movq	%r13, %rsi
	movq	%rbp, %rdi
	call	_ZSt11__sort_heapIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_RT0_
.L370:
	addq	$24, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE3710:
	.size	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_, .-_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_
	.section	.rodata.str1.8,"aMS",@progbits,1
	.align 8
.LC2:
	.string	"basic_string: construction from null is not valid"
	.text
	.globl	_Z14words_by_countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
	.type	_Z14words_by_countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE, @function
_Z14words_by_countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE:
.LFB3017:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA3017
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$504, %rsp
	.cfi_def_cfa_offset 560
	movq	%rdi, 8(%rsp)
	movq	%rsi, %rbx
	leaq	96(%rsp), %rbp
	leaq	216(%rsp), %rdi
	call	_ZNSt8ios_baseC2Ev@PLT
	leaq	16+_ZTVSt9basic_iosIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 216(%rsp)
	movq	$0, 432(%rsp)
	movb	$0, 440(%rsp)
	movb	$0, 441(%rsp)
	movq	$0, 448(%rsp)
	movq	$0, 456(%rsp)
	movq	$0, 464(%rsp)
	movq	$0, 472(%rsp)
	movq	8+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 96(%rsp)
	movq	-24(%rax), %rax
	movq	16+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rcx
	movq	%rcx, 96(%rsp,%rax)
	movq	$0, 104(%rsp)
	movq	96(%rsp), %rax
	movq	%rbp, %rdi
	addq	-24(%rax), %rdi
	movl	$0, %esi
.LEHB8:
	call	_ZNSt9basic_iosIcSt11char_traitsIcEE4initEPSt15basic_streambufIcS1_E@PLT
.LEHE8:
	leaq	24+_ZTVNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 96(%rsp)
	leaq	40(%rax), %rax
	movq	%rax, 216(%rsp)
	leaq	16+_ZTVSt15basic_streambufIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 112(%rsp)
	movq	$0, 120(%rsp)
	movq	$0, 128(%rsp)
	movq	$0, 136(%rsp)
	movq	$0, 144(%rsp)
	movq	$0, 152(%rsp)
	movq	$0, 160(%rsp)
	leaq	168(%rsp), %rdi
	call	_ZNSt6localeC1Ev@PLT
	leaq	16+_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 112(%rsp)
	movl	$0, 176(%rsp)
	movq	8(%rbx), %rbp
	movq	(%rbx), %rbx
	leaq	200(%rsp), %rax
	movq	%rax, 184(%rsp)
	testq	%rbx, %rbx
	jne	.L378
	testq	%rbp, %rbp
	jne	.L434
.L378:
	movq	%rbp, 16(%rsp)
	cmpq	$15, %rbp
	ja	.L435
	cmpq	$1, %rbp
	jne	.L381
	movzbl	(%rbx), %eax
	movb	%al, 200(%rsp)
.L382:
	movq	16(%rsp), %rax
	movq	%rax, 192(%rsp)
	movq	184(%rsp), %rdx
	movb	$0, (%rdx,%rax)
	movl	$8, 176(%rsp)
	leaq	112(%rsp), %rdi
	movl	$0, %ecx
	movl	$0, %edx
	movq	184(%rsp), %rsi
.LEHB9:
	call	_ZNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE7_M_syncEPcmm@PLT
.LEHE9:
	jmp	.L436
.L434:
	leaq	.LC2(%rip), %rdi
.LEHB10:
	call	_ZSt19__throw_logic_errorPKc@PLT
.L425:
	movq	%rax, %rbx
	jmp	.L385
.L435:
	leaq	16(%rsp), %rsi
	leaq	184(%rsp), %rdi
	movl	$0, %edx
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm@PLT
.LEHE10:
	movq	%rax, %rdi
	movq	%rax, 184(%rsp)
	movq	16(%rsp), %rax
	movq	%rax, 200(%rsp)
.L380:
	movq	%rbp, %rdx
	movq	%rbx, %rsi
	call	memcpy@PLT
	jmp	.L382
.L381:
	testq	%rbp, %rbp
	je	.L382
	leaq	200(%rsp), %rdi
	jmp	.L380
.L426:
	movq	%rax, %rbx
	leaq	184(%rsp), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE10_M_disposeEv@PLT
.L385:
	leaq	16+_ZTVSt15basic_streambufIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 112(%rsp)
	leaq	168(%rsp), %rdi
	call	_ZNSt6localeD1Ev@PLT
.L386:
	movq	8+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 96(%rsp)
	movq	-24(%rax), %rax
	movq	16+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rcx
	movq	%rcx, 96(%rsp,%rax)
	movq	$0, 104(%rsp)
.L390:
	leaq	16+_ZTVSt9basic_iosIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 216(%rsp)
	leaq	216(%rsp), %rdi
	call	_ZNSt8ios_baseD2Ev@PLT
	movq	%rbx, %rdi
.LEHB11:
	call	_Unwind_Resume@PLT
.LEHE11:
.L436:
	leaq	112(%rsp), %rsi
	leaq	216(%rsp), %rdi
.LEHB12:
	call	_ZNSt9basic_iosIcSt11char_traitsIcEE4initEPSt15basic_streambufIcS1_E@PLT
.LEHE12:
	jmp	.L437
.L424:
	movq	%rax, %rbx
	leaq	16+_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 112(%rsp)
	movq	184(%rsp), %rdi
	leaq	200(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L389
	movq	200(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L389:
	leaq	16+_ZTVSt15basic_streambufIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 112(%rsp)
	leaq	168(%rsp), %rdi
	call	_ZNSt6localeD1Ev@PLT
	jmp	.L386
.L423:
	movq	%rax, %rbx
	jmp	.L390
.L437:
	movl	$0, 56(%rsp)
	movq	$0, 64(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 72(%rsp)
	movq	%rax, 80(%rsp)
	movq	$0, 88(%rsp)
	movq	8(%rsp), %rax
	movq	$0, (%rax)
	movq	$0, 8(%rax)
	movq	$0, 16(%rax)
	leaq	32(%rsp), %rax
	movq	%rax, 16(%rsp)
	movq	$0, 24(%rsp)
	movb	$0, 32(%rsp)
	movl	$2147483648, %r15d
	jmp	.L391
.L393:
	subq	%r12, %rbx
	cmpq	%r15, %rbx
	jge	.L395
	movabsq	$-2147483649, %rax
	cmpq	%rax, %rbx
	jle	.L396
	movl	%ebx, %edx
.L394:
	testl	%edx, %edx
	js	.L396
.L395:
	movq	%rbp, %r13
	movq	16(%rbp), %rbp
.L397:
	testq	%rbp, %rbp
	je	.L438
.L398:
	movq	40(%rbp), %rbx
	cmpq	%r12, %rbx
	movq	%r12, %rdx
	cmovbe	%rbx, %rdx
	movq	32(%rbp), %rdi
	testq	%rdx, %rdx
	je	.L393
	movq	%r14, %rsi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L394
	jmp	.L393
.L396:
	movq	24(%rbp), %rbp
	jmp	.L397
.L438:
	leaq	56(%rsp), %rax
	cmpq	%rax, %r13
	je	.L420
	movq	40(%r13), %rbx
	cmpq	%rbx, %r12
	movq	%rbx, %rdx
	cmovbe	%r12, %rdx
	movq	32(%r13), %rsi
	testq	%rdx, %rdx
	je	.L399
	movq	%r14, %rdi
	call	memcmp@PLT
	movl	%eax, %edx
	testl	%eax, %eax
	jne	.L400
.L399:
	subq	%rbx, %r12
	cmpq	%r15, %r12
	jge	.L401
	movabsq	$-2147483649, %rax
	cmpq	%rax, %r12
	jle	.L392
	movl	%r12d, %edx
.L400:
	testl	%edx, %edx
	jns	.L401
.L392:
	leaq	16(%rsp), %rax
	movq	%rax, 480(%rsp)
	leaq	480(%rsp), %rcx
	leaq	48(%rsp), %rdi
	leaq	495(%rsp), %r8
	leaq	_ZSt19piecewise_construct(%rip), %rdx
	movq	%r13, %rsi
.LEHB13:
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE22_M_emplace_hint_uniqueIJRKSt21piecewise_construct_tSt5tupleIJRS7_EESJ_IJEEEEESt17_Rb_tree_iteratorIS8_ESt23_Rb_tree_const_iteratorIS8_EDpOT_
	jmp	.L439
.L419:
	leaq	56(%rsp), %r13
	jmp	.L392
.L420:
	leaq	56(%rsp), %r13
	jmp	.L392
.L439:
	movq	%rax, %r13
.L401:
	addl	$1, 64(%r13)
.L391:
	leaq	16(%rsp), %rsi
	leaq	96(%rsp), %rdi
	call	_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE@PLT
.LEHE13:
	movq	(%rax), %rdx
	movq	-24(%rdx), %rdx
	testb	$5, 32(%rax,%rdx)
	jne	.L440
	movq	64(%rsp), %rbp
	testq	%rbp, %rbp
	je	.L419
	movq	24(%rsp), %r12
	movq	16(%rsp), %r14
	leaq	56(%rsp), %r13
	jmp	.L398
.L440:
	movq	16(%rsp), %rdi
	leaq	32(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L403
	movq	32(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L403:
	movq	88(%rsp), %rsi
	movq	8(%rsp), %rdi
.LEHB14:
	call	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE7reserveEm
	movq	72(%rsp), %rbx
	leaq	56(%rsp), %rax
	cmpq	%rax, %rbx
	je	.L404
	movq	%rax, %rbp
	jmp	.L407
.L441:
	addq	$40, 8(%r15)
.L406:
	movq	%rbx, %rdi
	call	_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base@PLT
	movq	%rax, %rbx
	cmpq	%rbp, %rax
	je	.L404
.L407:
	movq	8(%rsp), %r15
	movq	8(%r15), %rsi
	cmpq	16(%r15), %rsi
	je	.L405
	movl	64(%rbx), %eax
	movl	%eax, (%rsi)
	leaq	8(%rsi), %rdi
	leaq	24(%rsi), %rax
	movq	%rax, 8(%rsi)
	movq	32(%rbx), %rsi
	movq	%rsi, %rdx
	addq	40(%rbx), %rdx
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag
	jmp	.L441
.L405:
	leaq	32(%rbx), %rcx
	leaq	64(%rbx), %rdx
	movq	8(%rsp), %rdi
	call	_ZNSt6vectorISt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESaIS7_EE17_M_realloc_insertIJRKiRKS6_EEEvN9__gnu_cxx17__normal_iteratorIPS7_S9_EEDpOT_
.LEHE14:
	jmp	.L406
.L404:
	movq	8(%rsp), %rax
	movq	8(%rax), %rbp
	movq	(%rax), %r12
	cmpq	%rbp, %r12
	je	.L408
	movq	%rbp, %rbx
	subq	%r12, %rbx
	movq	%rbx, %rax
	sarq	$3, %rax
	movabsq	$-3689348814741910323, %rdx
	imulq	%rdx, %rax
	bsrq	%rax, %rax
	xorq	$63, %rax
	movl	$63, %edx
	subl	%eax, %edx
	movslq	%edx, %rdx
	addq	%rdx, %rdx
	movq	%rbp, %rsi
	movq	%r12, %rdi
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEElNS0_5__ops15_Iter_less_iterEEvT_SH_T0_T1_
	cmpq	$640, %rbx
	jle	.L409
	leaq	640(%r12), %rbx
	movq	%rbx, %rsi
	movq	%r12, %rdi
	call	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_
	cmpq	%rbx, %rbp
	je	.L408
.L411:
	movq	%rbx, %rdi
	call	_ZSt25__unguarded_linear_insertIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops14_Val_less_iterEEvT_T0_
	addq	$40, %rbx
	cmpq	%rbx, %rbp
	jne	.L411
	jmp	.L408
.L409:
	movq	%rbp, %rsi
	movq	%r12, %rdi
	call	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPSt4pairIiNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEESt6vectorIS9_SaIS9_EEEENS0_5__ops15_Iter_less_iterEEvT_SH_T0_
.L408:
	leaq	48(%rsp), %rdi
	movq	64(%rsp), %rsi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E
	leaq	24+_ZTVNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 96(%rsp)
	leaq	40(%rax), %rax
	movq	%rax, 216(%rsp)
	leaq	16+_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 112(%rsp)
	movq	184(%rsp), %rdi
	leaq	200(%rsp), %rax
	cmpq	%rax, %rdi
	je	.L412
	movq	200(%rsp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L412:
	leaq	16+_ZTVSt15basic_streambufIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 112(%rsp)
	leaq	168(%rsp), %rdi
	call	_ZNSt6localeD1Ev@PLT
	movq	8+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rax
	movq	%rax, 96(%rsp)
	movq	-24(%rax), %rax
	movq	16+_ZTTNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE(%rip), %rcx
	movq	%rcx, 96(%rsp,%rax)
	movq	$0, 104(%rsp)
	leaq	16+_ZTVSt9basic_iosIcSt11char_traitsIcEE(%rip), %rax
	movq	%rax, 216(%rsp)
	leaq	216(%rsp), %rdi
	call	_ZNSt8ios_baseD2Ev@PLT
	movq	8(%rsp), %rax
	addq	$504, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L421:
	.cfi_restore_state
	movq	%rax, %rbx
	leaq	16(%rsp), %rdi
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE10_M_disposeEv@PLT
.L414:
	movq	8(%rsp), %rax
	movq	8(%rax), %r12
	movq	(%rax), %rbp
.L415:
	cmpq	%rbp, %r12
	jne	.L417
	movq	8(%rsp), %rax
	movq	(%rax), %rdi
	movq	16(%rax), %rsi
	subq	%rdi, %rsi
	testq	%rdi, %rdi
	je	.L418
	call	_ZdlPvm@PLT
.L418:
	leaq	48(%rsp), %rdi
	movq	64(%rsp), %rsi
	call	_ZNSt8_Rb_treeINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt4pairIKS5_iESt10_Select1stIS8_ESt4lessIS5_ESaIS8_EE8_M_eraseEPSt13_Rb_tree_nodeIS8_E
	leaq	96(%rsp), %rdi
	call	_ZNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEED1Ev@PLT
	movq	%rbx, %rdi
.LEHB15:
	call	_Unwind_Resume@PLT
.LEHE15:
.L422:
	movq	%rax, %rbx
	jmp	.L414
.L417:
	movq	8(%rbp), %rdi
	leaq	24(%rbp), %rax
	cmpq	%rax, %rdi
	je	.L416
	movq	24(%rbp), %rax
	leaq	1(%rax), %rsi
	call	_ZdlPvm@PLT
.L416:
	addq	$40, %rbp
	jmp	.L415
	.cfi_endproc
.LFE3017:
	.section	.gcc_except_table,"a",@progbits
.LLSDA3017:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE3017-.LLSDACSB3017
.LLSDACSB3017:
	.uleb128 .LEHB8-.LFB3017
	.uleb128 .LEHE8-.LEHB8
	.uleb128 .L423-.LFB3017
	.uleb128 0
	.uleb128 .LEHB9-.LFB3017
	.uleb128 .LEHE9-.LEHB9
	.uleb128 .L426-.LFB3017
	.uleb128 0
	.uleb128 .LEHB10-.LFB3017
	.uleb128 .LEHE10-.LEHB10
	.uleb128 .L425-.LFB3017
	.uleb128 0
	.uleb128 .LEHB11-.LFB3017
	.uleb128 .LEHE11-.LEHB11
	.uleb128 0
	.uleb128 0
	.uleb128 .LEHB12-.LFB3017
	.uleb128 .LEHE12-.LEHB12
	.uleb128 .L424-.LFB3017
	.uleb128 0
	.uleb128 .LEHB13-.LFB3017
	.uleb128 .LEHE13-.LEHB13
	.uleb128 .L421-.LFB3017
	.uleb128 0
	.uleb128 .LEHB14-.LFB3017
	.uleb128 .LEHE14-.LEHB14
	.uleb128 .L422-.LFB3017
	.uleb128 0
	.uleb128 .LEHB15-.LFB3017
	.uleb128 .LEHE15-.LEHB15
	.uleb128 0
	.uleb128 0
.LLSDACSE3017:
	.text
	.size	_Z14words_by_countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE, .-_Z14words_by_countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
	.weak	_ZSt19piecewise_construct
	.section	.rodata._ZSt19piecewise_construct,"aG",@progbits,_ZSt19piecewise_construct,comdat
	.type	_ZSt19piecewise_construct, @gnu_unique_object
	.size	_ZSt19piecewise_construct, 1
_ZSt19piecewise_construct:
	.zero	1
	.hidden	DW.ref.__gxx_personality_v0
	.weak	DW.ref.__gxx_personality_v0
	.section	.data.rel.local.DW.ref.__gxx_personality_v0,"awG",@progbits,DW.ref.__gxx_personality_v0,comdat
	.align 8
	.type	DW.ref.__gxx_personality_v0, @object
	.size	DW.ref.__gxx_personality_v0, 8
DW.ref.__gxx_personality_v0:
	.quad	__gxx_personality_v0
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
