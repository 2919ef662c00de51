package dev.transientretry.storefront.shop;

import dev.transientretry.Steps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.storefront.upstream.Upstream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.RestClient;

/** A charge and a transaction in one method. A deadlock runs the method again, but not the charge. */
@Service
public class Checkout {

    /** Built by hand, so that nothing watches it, as nothing watches a payment provider's SDK. */
    private final RestClient provider;

    private final JdbcClient jdbc;

    Checkout(Upstream upstream, JdbcClient jdbc) {
        this.provider = RestClient.create(upstream.url());
        this.jdbc = jdbc;
    }

    @TransientRetry("checkout")
    @Transactional
    public void buy(String order, int cents) {
        Steps.once(
                "charge",
                () -> provider.post()
                        .uri("/charges")
                        .body(new Payments.Charge(order, cents))
                        .retrieve()
                        .toBodilessEntity());
        jdbc.sql("insert into orders values (?, ?)").params(order, cents).update();
        jdbc.sql("update shelf set items = items - 1 where name = 'north'").update();
        jdbc.sql("update shelf set items = items + 1 where name = 'south'").update();
    }

    public int saved(String order) {
        return jdbc.sql("select count(*) from orders where id = ?")
                .param(order)
                .query(Integer.class)
                .single();
    }
}
