package dev.transientretry.spring.jdbc;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.internal.fault.SqlFaults;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.regex.Pattern;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.SqlProvider;

/**
 * Records what a {@link JdbcTemplate} writes within an attempt. No commit tells of a write in auto-commit mode, nor of
 * one in the caller's transaction, and another attempt would make either a second time.
 */
final class JdbcWriteWatcher extends StaticMethodMatcherPointcut implements MethodInterceptor {

    private static final Pattern RUNS_SQL = Pattern.compile("update|batchUpdate|execute|call|query.*");

    JdbcWriteWatcher() {
        // A subclass may have final methods, which a proxy would break.
        setClassFilter(JdbcTemplate.class::equals);
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return RUNS_SQL.matcher(method.getName()).matches();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        AttemptScope frame = CurrentAttempt.current();
        if (frame == null) {
            return invocation.proceed();
        }
        String method = invocation.getMethod().getName();
        Object first = invocation.getArguments()[0];
        String sql =
                first instanceof SqlProvider provider ? provider.getSql() : first instanceof String text ? text : null;
        // A SELECT whose rows nobody asks for is run for what it does.
        if (method.startsWith("query") && (sql == null || SqlText.isRead(sql))) {
            return invocation.proceed();
        }
        Effect write = frame.beginEffect(CommitWatcher.WRITE, null);
        boolean undone = false;
        try {
            return invocation.proceed();
        } catch (DataAccessException failure) {
            Fault fault = BuiltInFaults.of(failure);
            // Of several statements, the database undoes only the one that failed.
            boolean single = sql != null && !method.equals("batchUpdate");
            undone = fault.equals(SqlFaults.NOT_CONNECTED) || (single && fault.equals(SqlFaults.ROLLED_BACK));
            throw failure;
        } finally {
            ThreadTransaction transaction = ThreadTransaction.current();
            if (undone) {
                write.retract();
            } else if (transaction != null && !autoCommits((JdbcTemplate) requireNonNull(invocation.getThis()))) {
                transaction.hold(frame, write);
            }
        }
    }

    /** The thread's transaction may be on another data source. */
    private static boolean autoCommits(JdbcTemplate template) {
        try {
            return Boolean.TRUE.equals(template.execute((ConnectionCallback<Boolean>) Connection::getAutoCommit));
        } catch (DataAccessException broken) {
            // The failure of the write itself then says that its outcome is unknown.
            return false;
        }
    }
}
