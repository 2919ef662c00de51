package dev.transientretry.benchmarks;

import dev.transientretry.spring.TransientRetry;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;

/** Work in an annotated method, with its client watched, beside the same work without us. No socket hides the difference. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class WatchingBenchmark {

    private static final int ROWS = 200;

    record Item(int id, String name, int stock) {}

    /** Without us it is a plain bean. */
    @TransientRetry
    static class Shop {
        private final JdbcTemplate jdbc;
        private final RestClient http;

        Shop(JdbcTemplate jdbc, RestClient.Builder http) {
            this.jdbc = jdbc;
            this.http = http.requestFactory(InMemoryRequest::new).build();
        }

        public List<Item> find(String sql) {
            return jdbc.query(sql, (row, number) -> new Item(row.getInt(1), row.getString(2), row.getInt(3)), 0);
        }

        public int restock(int id) {
            return jdbc.update("update item set stock = stock + 1 where id = ?", id);
        }

        public Object order() {
            return http.post()
                    .uri("http://127.0.0.1/orders")
                    .body("kettle")
                    .retrieve()
                    .toBodilessEntity();
        }
    }

    @Param("OURS")
    public String library;

    /** The query is padded to at least this length. */
    @Param("0")
    public int sqlBytes;

    private ConfigurableApplicationContext context;
    private Shop shop;
    private String sql;
    private int calls;

    @Setup
    public void start() {
        context = Applications.of(
                        library.equals("OURS") ? Library.OURS : Library.BARE_PROXY,
                        false,
                        "org.springframework.boot.restclient",
                        "org.springframework.boot.jdbc",
                        "org.springframework.boot.transaction",
                        "org.springframework.boot.http")
                .sources(Shop.class)
                .run();
        shop = context.getBean(Shop.class);
        context.getBean(JdbcTemplate.class)
                .execute(
                        "create table item (id int primary key, name varchar, stock int) as select x, 'item ' || x, 1 from system_range(1, "
                                + ROWS + ")");
        sql = IntStream.range(0, sqlBytes / 20)
                .mapToObj(i -> " and name <> 'no" + (100 + i) + "'")
                .collect(Collectors.joining("", "select id, name, stock from item where stock > ?", ""));
    }

    @TearDown
    public void stop() {
        context.close();
    }

    @Benchmark
    public List<Item> query() {
        return shop.find(sql);
    }

    /** As with values written into the text, so that no cache knows the statement. */
    @Benchmark
    public List<Item> newQuery() {
        return shop.find(sql + " and id <> -" + calls++);
    }

    @Benchmark
    public int write() {
        return shop.restock(Math.floorMod(calls++, ROWS) + 1);
    }

    @Benchmark
    public Object post() {
        return shop.order();
    }
}
