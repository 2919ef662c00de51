package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import example.remote.Remote;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.ConnectException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class ShopTest {

    @Autowired
    Shop shop;

    @Test
    void byDefaultAnyExceptionGetsThreeAttemptsHalfASecondApart() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThatThrownBy(() -> shop.defaults(remote)).isInstanceOf(IllegalStateException.class);
        remote.checkWaits(500, 500);
    }

    @Test
    void theWaitsGrowByHalfAndTheFallbackAnswers() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new ConnectException());
        assertThat(shop.price(remote, "tea")).isEqualTo("list price of tea");
        remote.checkWaits(200, 300, 450);
    }

    @Test
    void aLaterAttemptAnswers() throws Exception {
        Remote remote = new Remote(new IOException());
        assertThat(shop.price(remote, "tea")).isEqualTo("answer");
        remote.checkWaits(200);
    }

    @Test
    void anIgnoredFailureGoesToTheFallbackAtOnce() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new FileNotFoundException());
        assertThat(shop.price(remote, "tea")).isEqualTo("list price of tea");
        remote.checkWaits();
    }

    @Test
    void anUnlistedFailureGoesToTheFallbackThatTakesItAlone() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThat(shop.price(remote, "tea")).isEqualTo("unknown");
        remote.checkWaits();
    }

    @Test
    void aFailureThatNoFallbackTakesIsThrown() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalArgumentException());
        assertThatThrownBy(() -> shop.price(remote, "tea")).isInstanceOf(IllegalArgumentException.class);
        remote.checkWaits();
    }
}
