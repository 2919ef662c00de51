package dev.transientretry.spring.config.condition;

import dev.transientretry.spring.mistakes.BadValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.OpDec;
import org.springframework.expression.spel.ast.OpInc;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * A {@code retry-on-result} condition. It can read properties and call the result's methods, but cannot assign, and
 * cannot reach types, constructors or beans.
 */
public final class ResultCondition implements Predicate<@Nullable Object> {

    private static final Pattern TEMPLATE = Pattern.compile("#\\{(.*)}", Pattern.DOTALL);

    private final SpelExpression expression;
    private final EvaluationContext context = ConditionContexts.readOnly();

    private ResultCondition(SpelExpression expression) {
        this.expression = expression;
    }

    public static ResultCondition parse(String text) {
        if (text.isBlank()) {
            throw new BadValue(
                    "the condition is empty",
                    "An unquoted # starts a YAML comment: put the condition in quotes. Write none to clear it.");
        }

        Matcher template = TEMPLATE.matcher(text);
        try {
            SpelExpression expression =
                    new SpelExpressionParser().parseRaw(template.matches() ? template.group(1) : text);
            checkReadOnly(expression.getAST());
            return new ResultCondition(expression);
        } catch (StackOverflowError tooDeep) {
            throw new BadValue(
                    "the condition is nested too deeply", "Move it into a method of the result, and call that.");
        } catch (ExpressionException unreadable) {
            throw new BadValue(
                    "the condition does not parse (" + unreadable.getSimpleMessage() + ")",
                    "Write SpEL whose root is the result, such as status == 'PENDING'.");
        }
    }

    /** The names that the condition reads as properties of the result itself. */
    public List<String> rootProperties() {
        List<String> names = new ArrayList<>();
        collectRootProperties(expression.getAST(), names);
        return names;
    }

    /** Whether the condition could read this property of a result of this type. */
    public static boolean isReadable(Class<?> type, String property) {
        String capital = StringUtils.capitalize(property);
        return Map.class.isAssignableFrom(type)
                || (type.isArray() && property.equals("length"))
                || Stream.of(property, "get" + capital, "is" + capital)
                        .anyMatch(name -> ClassUtils.hasMethod(type, name))
                || Stream.of(type.getFields()).anyMatch(field -> field.getName().equals(property));
    }

    @Override
    public boolean test(@Nullable Object result) {
        try {
            return Boolean.TRUE.equals(expression.getValue(context, result, Boolean.class));
        } catch (SpelEvaluationException failure) {
            // A missing result has no status that could be pending. To retry on one, write #root == null.
            SpelMessage code = failure.getMessageCode();
            if (code == SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL
                    || code == SpelMessage.METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED
                    || code == SpelMessage.CANNOT_INDEX_INTO_NULL_VALUE) {
                return false;
            }
            throw failure;
        }
    }

    private static void checkReadOnly(SpelNode node) {
        if (node instanceof Assign || node instanceof OpInc || node instanceof OpDec) {
            throw new BadValue("the condition assigns a value", "Compare with ==, not =.");
        }
        if (node instanceof TypeReference || node instanceof ConstructorReference || node instanceof BeanReference) {
            throw new BadValue(
                    "the condition reaches for " + node.toStringAST(),
                    "Read only the result, and compare an enum with its name in quotes.");
        }
        if (node instanceof VariableReference && !Set.of("#root", "#this").contains(node.toStringAST())) {
            throw new BadValue(
                    "there is no variable " + node.toStringAST(),
                    "The result is the root: write status, or #root.status.");
        }
        IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).forEach(ResultCondition::checkReadOnly);
    }

    private static void collectRootProperties(SpelNode node, List<String> names) {
        if (node instanceof PropertyOrFieldReference property) {
            names.add(property.getName());
        } else if (node instanceof CompoundExpression) {
            collectRootProperties(node.getChild(0), names);
        } else if (node instanceof Operator || node instanceof OperatorNot) {
            IntStream.range(0, node.getChildCount()).forEach(i -> collectRootProperties(node.getChild(i), names));
        }
    }
}
