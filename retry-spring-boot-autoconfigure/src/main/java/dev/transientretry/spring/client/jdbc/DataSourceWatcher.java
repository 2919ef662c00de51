package dev.transientretry.spring.client.jdbc;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.StandIn;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcAccessor;
import org.springframework.util.ClassUtils;

/** Watches SQL where it all passes, whichever library sends it: at the {@link DataSource}. */
final class DataSourceWatcher implements Watcher {

    static final boolean WITH_SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.core.JdbcTemplate", DataSourceWatcher.class.getClassLoader());

    @Override
    public @Nullable Object watch(Object bean) {
        if (bean instanceof DataSource source) {
            return watched(source);
        }
        return WITH_SPRING_JDBC ? SpringJdbc.watchOwnDataSource(bean) : null;
    }

    private static DataSource watched(DataSource source) {
        return isWatched(source) ? source : StandIn.of(source, DataSourceWatcher::intercept);
    }

    private static boolean isWatched(@Nullable DataSource source) {
        return source instanceof StandIn || (WITH_SPRING_JDBC && SpringJdbc.delegatesToWatched(source));
    }

    private static @Nullable Object intercept(MethodInvocation call) throws Throwable {
        @Nullable Object[] arguments = call.getArguments();
        if (arguments.length == 1 && arguments[0] instanceof Connection connection) {
            // A pool knows only its own connections, as when it is asked to evict one.
            arguments[0] = JdbcProxy.targetOf(connection);
        } else if (arguments.length == 1 && StandIn.class.equals(arguments[0])) {
            // So that a stand-in can be found beneath a data source that wraps it.
            return call.getMethod().getName().equals("unwrap") ? ((ProxyMethodInvocation) call).getProxy() : true;
        }
        try {
            Object result = call.proceed();
            return result instanceof Connection connection ? WatchedConnection.of(connection) : result;
        } catch (SQLException noConnection) {
            Effect.harmless(AttemptBinding.current()).failed(noConnection);
            throw noConnection;
        }
    }

    /** Apart, so that the rest loads without spring-jdbc. */
    private static final class SpringJdbc {

        static boolean delegatesToWatched(@Nullable DataSource source) {
            return source instanceof DelegatingDataSource wrapper && isWatched(wrapper.getTargetDataSource());
        }

        /** A template or a manager may hold a data source that is no bean. */
        static @Nullable Object watchOwnDataSource(Object bean) {
            if (bean instanceof JdbcAccessor template && isUnwatched(template.getDataSource())) {
                template.setDataSource(watched(requireNonNull(template.getDataSource())));
                return template;
            } else if (bean instanceof DataSourceTransactionManager manager && isUnwatched(manager.getDataSource())) {
                manager.setDataSource(watched(requireNonNull(manager.getDataSource())));
                return manager;
            }
            return null;
        }

        private static boolean isUnwatched(@Nullable DataSource source) {
            return source != null && !isWatched(source);
        }
    }
}
