package dev.transientretry.spring.testing;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A throw-away database server on a free loopback port. */
public interface DatabaseServer extends AutoCloseable {

    /** Makes a new database, and returns Boot's properties for its URL, user and password, in that order. */
    String[] newDataSourceProperties();

    void start();

    /** Ends the server as a crash would. */
    void stopImmediately();

    @Override
    void close();

    /** Connects as an outsider to the database that the properties are for. */
    static JdbcTemplate connect(String[] properties) {
        List<String> values =
                Stream.of(properties).map(each -> each.split("=", 2)[1]).toList();
        return new JdbcTemplate(new DriverManagerDataSource(values.get(0), values.get(1), values.get(2)));
    }
}
