package dev.transientretry.spring.aop;

import dev.transientretry.spring.scan.CodeScanner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** Reads a bean's class files for calls that an unadvised method makes to an annotated one of the same object. */
final class SelfCalls extends ClassVisitor {

    private static final Pattern LAMBDA = Pattern.compile("lambda\\$(.+)\\$\\d+");

    private final Map<String, AnnotatedMethod> retried = new HashMap<>();
    private final Set<String> ownTypes = new HashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final boolean weaving;

    private SelfCalls(List<AnnotatedMethod> methods, boolean weaving) {
        super(SpringAsmInfo.ASM_VERSION);
        this.weaving = weaving;
        methods.forEach(each -> retried.put(each.method().getName() + Type.getMethodDescriptor(each.method()), each));
    }

    /** One warning for each such call. */
    static Set<String> in(Class<?> beanClass, List<AnnotatedMethod> methods, boolean weaving) {
        SelfCalls calls = new SelfCalls(methods, weaving);
        List<Class<?>> classes = Stream.<Class<?>>iterate(
                        beanClass, type -> type != null && type != Object.class, Class::getSuperclass)
                .toList();
        classes.forEach(type -> calls.ownTypes.add(Type.getInternalName(type)));
        for (Class<?> type : classes) {
            CodeScanner.classFile(type)
                    .ifPresent(file -> file.accept(calls, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES));
        }
        return calls.warnings;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        Matcher lambda = LAMBDA.matcher(name);
        String caller = lambda.matches() ? lambda.group(1) : name;
        boolean advised = lambda.matches()
                ? retried.values().stream()
                        .anyMatch(each -> each.method().getName().equals(caller))
                : retried.containsKey(name + descriptor);
        boolean generated = !lambda.matches() && (access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE)) != 0;
        boolean hasOtherInstance = Stream.of(Type.getArgumentTypes(descriptor)).anyMatch(this::isOwn);
        return advised || generated || hasOtherInstance || (access & Opcodes.ACC_STATIC) != 0 ? null : new Body(caller);
    }

    private boolean isOwn(Type type) {
        return type.getSort() == Type.OBJECT && ownTypes.contains(type.getInternalName());
    }

    /** Takes a call on the bean's own type for one on {@code this}, unless the method has just got hold of another. */
    private final class Body extends MethodVisitor {

        private final String caller;
        private boolean holdsOther;

        Body(String caller) {
            super(SpringAsmInfo.ASM_VERSION);
            this.caller = caller;
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            holdsOther |= isOwn(Type.getType(descriptor));
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            holdsOther |= ownTypes.contains(type);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            note(owner, name + descriptor, false);
            holdsOther |= isOwn(Type.getReturnType(descriptor));
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle reference) {
                    note(reference.getOwner(), reference.getName() + reference.getDesc(), true);
                }
            }
        }

        private void note(String owner, String signature, boolean byReference) {
            AnnotatedMethod callee = retried.get(signature);
            if (callee == null
                    || !ownTypes.contains(owner)
                    || holdsOther
                    || (weaving && !byReference && WovenCalls.reaches(callee.method()))) {
                return;
            }
            String remedy = !weaving
                    ? "Call it from another bean, or set transient-retry.mode: aspectj and weave."
                    : "Weaving needs the annotation itself on the method or its class, and a lambda in place of a method reference.";
            warnings.add(callee.owner().getSimpleName() + "." + caller + " calls " + callee.name()
                    + " on the same object, past the proxy, so that call is not retried. " + remedy);
        }
    }
}
