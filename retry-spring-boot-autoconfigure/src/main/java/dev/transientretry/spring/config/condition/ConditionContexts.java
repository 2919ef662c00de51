package dev.transientretry.spring.config.condition;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.DataBindingMethodResolver;
import org.springframework.expression.spel.support.DataBindingPropertyAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeComparator;

/** What a result condition can see. */
final class ConditionContexts {

    private ConditionContexts() {}

    /** Spring's own read-only context cannot be given a comparator, so this one is put together from its parts. */
    static EvaluationContext readOnly() {
        StandardEvaluationContext context = new StandardEvaluationContext();
        context.setPropertyAccessors(List.of(new MapEntries(), DataBindingPropertyAccessor.forReadOnlyAccess()));
        context.setMethodResolvers(List.of(DataBindingMethodResolver.forInstanceMethodInvocation()));
        context.setConstructorResolvers(List.of());
        context.setTypeComparator(new EnumsByName());
        return context;
    }

    /** Without this, {@code status == 'PENDING'} would be quietly false for an enum. */
    private static final class EnumsByName extends StandardTypeComparator {

        @Override
        public boolean canCompare(@Nullable Object left, @Nullable Object right) {
            return super.canCompare(named(left, right), named(right, left));
        }

        @Override
        public int compare(@Nullable Object left, @Nullable Object right) {
            return super.compare(named(left, right), named(right, left));
        }

        private static @Nullable Object named(@Nullable Object value, @Nullable Object other) {
            return value instanceof Enum<?> constant && other instanceof String ? constant.name() : value;
        }
    }

    /** Reads a map's entries as properties. A missing one is null, as a field that a JSON body leaves out would be. */
    private static final class MapEntries implements PropertyAccessor {

        @Override
        public Class<?>[] getSpecificTargetClasses() {
            return new Class<?>[] {Map.class};
        }

        @Override
        public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
            return target instanceof Map<?, ?> map && (map.containsKey(name) || !name.equals("empty"));
        }

        @Override
        public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
            return new TypedValue(((Map<?, ?>) requireNonNull(target)).get(name));
        }

        @Override
        public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
            return false;
        }

        @Override
        public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value) {
            throw new UnsupportedOperationException("A condition is read-only");
        }
    }
}
