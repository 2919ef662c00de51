package dev.transientretry.spring.client.database;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** Under a manager that Boot does not customise, and that does not roll back after a failed commit. */
class HandDeclaredManagerIT extends TransactionContract {

    @Override
    List<Class<?>> sources() {
        return List.of(Jdbc.class, Manager.class);
    }

    static class Manager {
        @Bean
        DataSourceTransactionManager transactionManager(DataSource dataSource) {
            DataSourceTransactionManager manager = new DataSourceTransactionManager(dataSource);
            manager.setTransactionExecutionListeners(List.of());
            return manager;
        }
    }
}
