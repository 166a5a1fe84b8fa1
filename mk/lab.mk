# The checker steps through every instruction of a program, so its speed counts for more than size.
$(addprefix $(TARGET_OBJ)/firmware/loader/,step.o jumps.o calls.o returns.o shadow.o): TARGET_FLAGS += -O2
