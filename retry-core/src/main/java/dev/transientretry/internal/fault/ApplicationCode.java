package dev.transientretry.internal.fault;

import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the application's classes from those of libraries, and so who made a failure. A class is the application's if it
 * shares its top package with the code that is retried, or lies in a folder and not in a jar. Thread-safe.
 */
public final class ApplicationCode {

    private static final ClassValue<ApplicationCode> BY_OWNER = new ClassValue<>() {
        @Override
        protected ApplicationCode computeValue(Class<?> owner) {
            return new ApplicationCode(owner);
        }
    };

    /** Under these, the next word still names a host of many projects. */
    private static final Pattern TOP_PACKAGE =
            Pattern.compile("((?:org\\.|io\\.|com\\.(?=github|google))?\\w+\\.(\\w+\\.)?)");

    /** Frames that make a failure on behalf of their caller: reflection, and the factories of exception classes. */
    private static final Pattern ON_BEHALF =
            Pattern.compile("(jdk\\.internal|java\\.lang)\\.reflect\\..*|[\\w.$]*Exception(\\$.*)?");

    /** Frames that only pass a call on, or wait. */
    private static final Pattern PLUMBING = Pattern.compile(
            "(java\\.(lang|util)|jdk\\.(proxy\\d*|internal\\.(misc|reflect|vm))|reactor\\.core|kotlinx?|org\\.springframework\\.aop|dev\\.transientretry\\.(spring\\.client|internal|spi))\\..*");

    private final @Nullable ClassLoader loader;
    private final @Nullable String topPackage;
    private final boolean withMocks;
    private final Map<String, Boolean> known = new ConcurrentHashMap<>();

    private ApplicationCode(Class<?> owner) {
        Matcher top = TOP_PACKAGE.matcher(owner.getName());
        this.loader = owner.getClassLoader();
        this.topPackage = loader != null && top.lookingAt() ? top.group() : null;
        this.withMocks = loader != null && loader.getResource("org/mockito/Mockito.class") != null;
    }

    /** The application that this class belongs to. */
    public static ApplicationCode of(Class<?> owner) {
        return BY_OWNER.get(owner);
    }

    /** Whether the class, named as by {@link Class#getName}, is the application's. */
    public boolean contains(String className) {
        return (topPackage != null && className.startsWith(topPackage))
                || known.computeIfAbsent(className, this::liesInAFolder);
    }

    /** Whether the failure was made in the application's code, or by a test's stub. */
    public boolean made(Throwable failure) {
        List<String> classes = classesIn(failure)
                .dropWhile(ON_BEHALF.asMatchPredicate())
                .limit(2)
                .toList();
        if (classes.isEmpty()) {
            return contains(failure.getClass().getName());
        }
        // Mockito makes a stubbed failure look as if the mocked method had thrown it.
        return contains(classes.get(0))
                || (withMocks
                        && classes.size() == 2
                        && contains(classes.get(1))
                        && !PLUMBING.matcher(classes.get(0)).matches());
    }

    /** Whether the application was itself asleep or waiting when the failure struck, and not inside a library. */
    public boolean onlyWaitedIn(Throwable failure) {
        return libraryFrames(failure).isEmpty();
    }

    /** The library method that the application had called when the failure arose; null if no stack shows one. */
    public @Nullable String calledIn(List<Throwable> chain) {
        for (Throwable link : chain) {
            List<StackTraceElement> frames = libraryFrames(link);
            if (!frames.isEmpty() && classesIn(link).anyMatch(this::isCaller)) {
                StackTraceElement called = frames.get(frames.size() - 1);
                return called.getClassName() + "." + called.getMethodName();
            }
        }
        return null;
    }

    /** Whether the failure came out of a library with one of these package prefixes, which the application itself called. */
    public boolean cameFrom(List<Throwable> chain, Set<String> libraries) {
        String called = calledIn(chain);
        Stream<String> classes = called != null
                ? Stream.of(called)
                : chain.stream()
                        .flatMap(link -> Stream.concat(Stream.of(link.getClass().getName()), classesIn(link)));
        return classes.anyMatch(name -> libraries.stream().anyMatch(name::startsWith));
    }

    private List<StackTraceElement> libraryFrames(Throwable failure) {
        return Stream.of(failure.getStackTrace())
                .takeWhile(frame -> !isCaller(frame.getClassName()))
                .filter(frame -> !PLUMBING.matcher(frame.getClassName()).matches())
                .toList();
    }

    private boolean isCaller(String className) {
        return contains(className) && !PLUMBING.matcher(className).matches();
    }

    private boolean liesInAFolder(String className) {
        URL file = loader == null ? null : loader.getResource(className.replace('.', '/') + ".class");
        return file != null
                && (file.getProtocol().equals("file") || file.getPath().contains("BOOT-INF/classes"));
    }

    private static Stream<String> classesIn(Throwable failure) {
        return Stream.of(failure.getStackTrace()).map(StackTraceElement::getClassName);
    }
}
