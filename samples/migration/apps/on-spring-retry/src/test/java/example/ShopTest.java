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
    void theCapAndTheFallbackHold() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new ConnectException());
        assertThat(shop.price(remote, "tea")).isEqualTo("list price of tea");
        remote.checkWaits(100, 300, 400);
    }

    @Test
    void aLaterAttemptAnswers() throws Exception {
        Remote remote = new Remote(new IOException());
        assertThat(shop.price(remote, "tea")).isEqualTo("answer");
        remote.checkWaits(100);
    }

    @Test
    void anExcludedFailureIsRecoveredAtOnce() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new FileNotFoundException());
        assertThat(shop.price(remote, "tea")).isEqualTo("list price of tea");
        remote.checkWaits();
    }

    @Test
    void anUnlistedFailureIsRecoveredAtOnce() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThat(shop.price(remote, "tea")).isEqualTo("unknown");
        remote.checkWaits();
    }

    @Test
    void placeholdersSetTheAttemptsAndTheWait() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThat(shop.stock(remote)).isEqualTo("unknown");
        remote.checkWaits(50);
    }

    @Test
    void whatIsNotRecoverableIsRetriedAndThrown() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new UnsupportedOperationException());
        assertThatThrownBy(() -> shop.stock(remote)).isInstanceOf(UnsupportedOperationException.class);
        remote.checkWaits(50);
    }

    @Test
    void byDefaultAnyExceptionGetsThreeAttemptsASecondApart(@Autowired Shop.Plain plain) {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThatThrownBy(() -> plain.defaults(remote)).isInstanceOf(IllegalStateException.class);
        remote.checkWaits(1000, 1000);
    }
}
