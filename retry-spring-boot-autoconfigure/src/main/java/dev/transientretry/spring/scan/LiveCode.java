package dev.transientretry.spring.scan;

import dev.transientretry.Steps;
import dev.transientretry.internal.fault.ApplicationCode;
import java.lang.reflect.Field;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The application's classes and objects, as a scan sees them. It runs none of their code, and initialises no class. */
final class LiveCode {

    private final ApplicationCode application;
    private final @Nullable ClassLoader loader;
    private final ConfigurableListableBeanFactory beans;

    /** An object of each class that the scan has met, for code that gets hold of it in a way that cannot be followed. */
    private final Map<Class<?>, Object> met = new HashMap<>();

    private final Map<Class<?>, Optional<ClassReader>> classFiles = new HashMap<>();

    LiveCode(Class<?> owner, ConfigurableListableBeanFactory beans) {
        this.application = ApplicationCode.of(owner);
        this.loader = owner.getClassLoader();
        this.beans = beans;
    }

    /** Null for a class that is not the application's. */
    @Nullable
    Class<?> ownClass(String className) {
        Class<?> type = application.contains(className) ? load(className) : null;
        return type == null || isOurs(type) ? null : type;
    }

    @Nullable
    Class<?> load(String className) {
        return ClassUtils.isPresent(className, loader) ? ClassUtils.resolveClassName(className, loader) : null;
    }

    /** The object behind any proxies, which the scan has now met. */
    Object behind(Object bean) {
        Object target = bean;
        for (Object next = bean; next != null; next = AopProxyUtils.getSingletonTarget(next)) {
            target = next;
        }
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            met.putIfAbsent(type, target);
        }
        return target;
    }

    /** The objects that a value of this type may be, when nothing else is known of it. */
    List<Object> instancesOf(Class<?> type) {
        return met.containsKey(type)
                ? List.of(met.get(type))
                : Stream.of(beans.getBeanNamesForType(type, false, false))
                        .map(beans::getSingleton)
                        .filter(type::isInstance)
                        .map(Objects::requireNonNull)
                        .toList();
    }

    Value field(Value owner, String className, String name, boolean isStatic) {
        if (isStatic && className.endsWith(".HttpMethod")) {
            return new Value.Live(name);
        }
        Class<?> type = ownClass(className);
        // A class that has an object has been initialised.
        Object holder = owner instanceof Value.Live live ? behind(live.object()) : type == null ? null : met.get(type);
        Field field = type == null || !type.isInstance(holder) ? null : ReflectionUtils.findField(type, name);
        Object value = field != null && field.trySetAccessible() ? ReflectionUtils.getField(field, holder) : null;
        return value == null ? Value.UNKNOWN : new Value.Live(value);
    }

    /** Has the reader read the method as this class has it, and says whether there was any code to read. */
    boolean read(Class<?> type, String name, String descriptor, Function<Class<?>, MethodVisitor> reader) {
        if (ownClass(type.getName()) == null) {
            return false;
        }
        AtomicBoolean found = new AtomicBoolean();
        ClassVisitor finder = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String method, String shape, @Nullable String signature, String @Nullable [] thrown) {
                boolean wanted =
                        method.equals(name) && shape.equals(descriptor) && (access & Opcodes.ACC_ABSTRACT) == 0;
                found.compareAndSet(false, wanted);
                return wanted ? reader.apply(type) : null;
            }
        };
        classFiles
                .computeIfAbsent(type, CodeScanner::classFile)
                .ifPresent(file -> file.accept(finder, ClassReader.EXPAND_FRAMES));
        return found.get()
                || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .anyMatch(parent -> read(parent, name, descriptor, reader));
    }

    /** This library's classes may lie in a folder too, as they do in its own build. */
    private static boolean isOurs(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return type.getName().startsWith("dev.transientretry.")
                && Stream.of(Steps.class, LiveCode.class)
                        .anyMatch(
                                own -> Objects.equals(own.getProtectionDomain().getCodeSource(), source));
    }
}
