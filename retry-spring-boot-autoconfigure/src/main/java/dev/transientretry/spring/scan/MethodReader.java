package dev.transientretry.spring.scan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Reads one method's bytecode from top to bottom, and keeps track of which values are known, so that it can say what each call
 * is made on and with. Where branches meet with different values, the value is unknown.
 */
final class MethodReader extends MethodVisitor {

    /** What the reader asks of, and tells, the scan. */
    interface Listener {

        Value field(Value owner, String className, String name, boolean isStatic);

        /** The operands are the receiver, unless the call is static, and then the arguments. It returns the call's result. */
        Value call(Handle method, List<Value> operands, int line);

        Value created(String className);

        void lambda(Value.Lambda lambda);
    }

    /** By opcode, what an instruction with no symbolic operand adds to the stack's height, as that many letters past E. */
    private static final String HEIGHTS =
            "EFFFFFFFFGGFFFGGFFEEEFGFGFEEEEEEEEEEEEEEEEEEEEDEDEDDDDDCDCDEEEEEEEEEEEEEEEEEEEEBABABBBBDCEEEEEEEDCDC"
                    + "DCDCDCDCDCDCDCDCEEEEDDDDDDDCDCDCEFEFDDEEFFDEDEEEBDDBBDDDDDDCCCCCCCCEFEEEDCDCDEEEEEEEEEEEEEEDEEDDEEDD";

    private final Listener listener;
    private final List<Value> stack = new ArrayList<>();
    private final Map<Integer, Value> locals = new HashMap<>();
    private boolean reachable = true;
    private @Nullable Value returned;
    private int line = -1;

    MethodReader(Listener listener, boolean isStatic, String descriptor, List<Value> operands) {
        super(SpringAsmInfo.ASM_VERSION);
        this.listener = listener;
        List<Type> types = operandTypes(isStatic, descriptor);
        for (int i = 0, slot = 0; i < types.size(); slot += types.get(i++).getSize()) {
            locals.put(slot, i < operands.size() ? operands.get(i) : Value.UNKNOWN);
        }
    }

    /** What the method returns, if that is the same on all paths. */
    Value returned() {
        return returned == null ? Value.UNKNOWN : returned;
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
    }

    @Override
    public void visitFrame(int type, int localCount, Object[] localTypes, int count, Object[] types) {
        int height = Stream.of(types)
                .limit(count)
                .mapToInt(each -> Opcodes.LONG.equals(each) || Opcodes.DOUBLE.equals(each) ? 2 : 1)
                .sum();
        // After a jump the values beneath are still those of the branch before. The top one may be either branch's.
        resize(height - stack.size());
        if (reachable && height > 0) {
            stack.set(height - 1, Value.UNKNOWN);
        }
        reachable = true;
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2) {
            int width = opcode >= Opcodes.DUP2 ? 2 : 1;
            int depth = width + (opcode - Opcodes.DUP) % 3;
            resize(Math.max(0, depth - stack.size()));
            stack.addAll(stack.size() - depth, List.copyOf(stack.subList(stack.size() - width, stack.size())));
            return;
        } else if (opcode == Opcodes.SWAP && stack.size() > 1) {
            Collections.swap(stack, stack.size() - 1, stack.size() - 2);
            return;
        } else if (opcode == Opcodes.ARETURN) {
            Value value = pop(1);
            returned = returned == null || returned.equals(value) ? value : Value.UNKNOWN;
        } else if (opcode == Opcodes.AALOAD) {
            resize(-2);
            resize(1);
        } else {
            plain(opcode);
        }
        reachable = opcode != Opcodes.ATHROW && (opcode < Opcodes.IRETURN || opcode > Opcodes.RETURN);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        plain(opcode);
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
        plain(opcode);
        reachable = opcode != Opcodes.GOTO;
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
        visitLookupSwitchInsn(otherwise, new int[0], labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        resize(-1);
        reachable = false;
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        resize(-dimensions);
        resize(1);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        if (opcode == Opcodes.ALOAD) {
            stack.add(locals.getOrDefault(slot, Value.UNKNOWN));
        } else if (opcode == Opcodes.ASTORE) {
            locals.merge(slot, pop(1), (before, now) -> before.equals(now) ? now : Value.UNKNOWN);
        } else {
            plain(opcode);
        }
    }

    @Override
    public void visitLdcInsn(Object constant) {
        push(new Value.Live(constant), constant instanceof Long || constant instanceof Double ? 2 : 1);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode == Opcodes.NEW) {
            stack.add(listener.created(type.replace('/', '.')));
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        int size = Type.getType(descriptor).getSize();
        if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
            boolean isStatic = opcode == Opcodes.GETSTATIC;
            push(listener.field(isStatic ? Value.UNKNOWN : pop(1), owner.replace('/', '.'), name, isStatic), size);
        } else {
            resize(opcode == Opcodes.PUTFIELD ? -size - 1 : -size);
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        int kind = opcode == Opcodes.INVOKESTATIC
                ? Opcodes.H_INVOKESTATIC
                : opcode == Opcodes.INVOKESPECIAL ? Opcodes.H_INVOKESPECIAL : Opcodes.H_INVOKEVIRTUAL;
        List<Value> operands = popOperands(opcode == Opcodes.INVOKESTATIC, descriptor);
        push(
                listener.call(new Handle(kind, owner, name, descriptor, isInterface), operands, line),
                Type.getReturnType(descriptor).getSize());
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        List<Value> captured = popOperands(true, descriptor);
        Value result = Value.UNKNOWN;
        if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory") && arguments[1] instanceof Handle body) {
            Value.Lambda lambda = new Value.Lambda(body, captured);
            listener.lambda(lambda);
            result = lambda;
        }
        push(result, Type.getReturnType(descriptor).getSize());
    }

    private static List<Type> operandTypes(boolean isStatic, String descriptor) {
        return Stream.concat(
                        isStatic ? Stream.empty() : Stream.of(Type.getType(Object.class)),
                        Stream.of(Type.getArgumentTypes(descriptor)))
                .toList();
    }

    private List<Value> popOperands(boolean isStatic, String descriptor) {
        List<Type> types = operandTypes(isStatic, descriptor);
        Value[] operands = new Value[types.size()];
        for (int i = operands.length - 1; i >= 0; i--) {
            operands[i] = pop(types.get(i).getSize());
        }
        return List.of(operands);
    }

    private void plain(int opcode) {
        resize(HEIGHTS.charAt(opcode) - 'E');
    }

    private void push(Value value, int size) {
        stack.addAll(Collections.nCopies(size, value));
    }

    private Value pop(int size) {
        Value top = stack.isEmpty() ? Value.UNKNOWN : stack.get(stack.size() - 1);
        resize(-size);
        return top;
    }

    private void resize(int change) {
        push(Value.UNKNOWN, Math.max(0, change));
        stack.subList(Math.max(0, stack.size() + Math.min(0, change)), stack.size())
                .clear();
    }
}
