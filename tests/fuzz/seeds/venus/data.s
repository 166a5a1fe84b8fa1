.import "other file.s"
.globl table, absent
.equ SIZE 12
.set NEXT SIZE+4
.data
table: .word 1 -2, 0x30 0b11 'a' table text+4
text: .asciiz "tab\t quote\" # : ,"
.byte -1 255 '\n'
.half 65535
.align 2
.space NEXT
.float 1.5
.double -2e10 0x4000000000000000
