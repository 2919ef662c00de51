package dev.transientretry.spring.scan;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;

/** What is known of a value on the operand stack, or in a local variable, of a method that is being read. */
sealed interface Value {

    Value UNKNOWN = new Unknown();

    /** Nothing. */
    record Unknown() implements Value {}

    /** An object of the running application, or a constant. It equals only itself, so that none of its code is run. */
    record Live(Object object) implements Value {

        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Live live && live.object == object;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(object);
        }
    }

    /** An object of the application's class that the code makes itself. */
    record New(String className) implements Value {}

    /** A lambda or a method reference. */
    record Lambda(Handle body, List<Value> captured) implements Value {}

    /** An HTTP request that is being built. Its builder is shared, so its method can be set after it was stored. */
    final class Request implements Value {

        /** Null until the code names one, and empty if it names one that cannot be read. */
        @Nullable
        String method;
    }
}
