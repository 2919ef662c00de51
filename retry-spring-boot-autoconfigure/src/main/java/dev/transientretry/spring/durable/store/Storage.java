package dev.transientretry.spring.durable.store;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Opens the table at the first need, so that an application with no durable policy never touches its database. */
public final class Storage {

    /** The lazy bean that stands for the database in the order of start-up and shutdown. */
    public static final String DATABASE_BEAN = "transientRetryDatabase";

    private final ConfigurableListableBeanFactory beans;
    private final StoreProperties settings;
    private final Backlog backlog;
    private final @Nullable String application;
    private final ShutdownTime shutdownTime;
    private final Lock opening = new ReentrantLock();
    private volatile @Nullable CallTable table;
    private volatile Runnable whenOpened = () -> {};

    public Storage(
            ConfigurableListableBeanFactory beans,
            StoreProperties settings,
            @Nullable String application,
            Backlog backlog) {
        this.application = application;
        this.shutdownTime = new ShutdownTime(settings.shutdownTimeout());
        this.beans = beans;
        this.settings = settings;
        this.backlog = backlog;
    }

    public StoreProperties settings() {
        return settings;
    }

    public ShutdownTime shutdownTime() {
        return shutdownTime;
    }

    public Backlog backlog() {
        return backlog;
    }

    @Nullable
    public CallTable tableIfOpen() {
        return table;
    }

    public CallTable table() {
        return requireNonNull(table, "the table has not been opened");
    }

    public void whenOpened(Runnable action) {
        whenOpened = action;
    }

    /** Opens the table unless it is open, or reports why that cannot be done. */
    public void open(Mistakes mistakes) {
        if (table != null || dataSourceName(mistakes) == null) {
            return;
        }
        Database database = beans.getBean(DATABASE_BEAN, Database.class);
        opening.lock();
        try {
            CallTable prepared = table == null ? new Schema(database, settings).prepare(application, mistakes) : null;
            if (prepared != null) {
                backlog.recount(prepared);
                table = prepared;
                whenOpened.run();
            }
        } finally {
            opening.unlock();
        }
    }

    /** Makes the bean {@link #DATABASE_BEAN}. */
    public Database connect() {
        String name = requireNonNull(dataSourceName(new Mistakes()), "there is no DataSource");
        beans.registerDependentBean(name, DATABASE_BEAN);
        return new Database(beans.getBean(name, DataSource.class));
    }

    /** Has the bean, and those that use it, destroyed before the DataSource: their destroy methods may store calls. */
    public void outlive(String bean) {
        beans.registerDependentBean(DATABASE_BEAN, bean);
    }

    @Nullable
    public String dataSourceName(Mistakes mistakes) {
        List<String> known = List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, DataSource.class));
        String named = settings.dataSource();
        if (named != null && known.contains(named)) {
            return named;
        }
        if (named != null) {
            mistakes.add(
                    "transient-retry.store.data-source",
                    "there is no DataSource bean '" + named + "'",
                    Mistakes.suggest(named, known));
            return null;
        }
        try {
            return beans.resolveNamedBean(DataSource.class).getBeanName();
        } catch (NoUniqueBeanDefinitionException several) {
            mistakes.add(
                    "transient-retry.store",
                    "a policy is durable, and there are several DataSources: " + String.join(", ", known),
                    "Name one in transient-retry.store.data-source, or mark one @Primary.");
        } catch (NoSuchBeanDefinitionException none) {
            mistakes.add(
                    "transient-retry.store",
                    "a policy is durable, but there is no DataSource to store its calls in",
                    "Add spring-boot-starter-jdbc and a driver for PostgreSQL, MySQL, MariaDB or H2, and set spring.datasource.url.");
        }
        return null;
    }
}
