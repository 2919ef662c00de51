package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.internal.fault.BuiltInFaults;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.JpaDialect;
import org.springframework.orm.jpa.JpaTransactionManager;

/**
 * Sees why a JPA commit failed, as the manager has its dialect translate the failure. The {@link CommitWatcher} cannot:
 * it is told of a clean rollback whether the flush failed or the COMMIT was lost.
 */
final class JpaCommitWatcher implements MethodInterceptor {

    private JpaCommitWatcher() {}

    static JpaTransactionManager fit(JpaTransactionManager manager) {
        manager.setJpaDialect(Proxies.of(JpaDialect.class, manager.getJpaDialect(), new JpaCommitWatcher()));
        return manager;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object result = invocation.proceed();
        if (invocation.getMethod().getName().equals("translateExceptionIfPossible")
                && invocation.getArguments()[0] instanceof Throwable failure) {
            account(failure, result == null ? failure : result);
        }
        return result;
    }

    private static void account(Throwable failure, Object translated) {
        AttemptScope frame = CurrentAttempt.current();
        ThreadTransaction transaction = ThreadTransaction.current();
        if (frame != null && transaction != null) {
            if (transaction.isCommittingWrites() && BuiltInFaults.of(failure).effect() != null) {
                Effect unused = frame.noteEffect(CommitWatcher.COMMIT, null);
            }
            frame.watched(translated);
        }
    }
}
