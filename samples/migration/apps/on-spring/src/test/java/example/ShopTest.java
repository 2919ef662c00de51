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
    void byDefaultAnyExceptionGetsFourAttemptsASecondApart() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThatThrownBy(() -> shop.defaults(remote)).isInstanceOf(IllegalStateException.class);
        remote.checkWaits(1000, 1000, 1000);
    }

    @Test
    void theWaitsGrowToTheirCap() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new ConnectException());
        assertThatThrownBy(() -> shop.price(remote)).isInstanceOf(ConnectException.class);
        remote.checkWaits(100, 300, 400);
    }

    @Test
    void aLaterAttemptAnswers() throws Exception {
        Remote remote = new Remote(new IOException());
        assertThat(shop.price(remote)).isEqualTo("answer");
        remote.checkWaits(100);
    }

    @Test
    void anExcludedFailureGetsOneAttempt() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new FileNotFoundException());
        assertThatThrownBy(() -> shop.price(remote)).isInstanceOf(FileNotFoundException.class);
        remote.checkWaits();
    }

    @Test
    void anUnlistedFailureGetsOneAttempt() throws Exception {
        Remote remote = Remote.thatAlwaysThrows(new IllegalStateException());
        assertThatThrownBy(() -> shop.price(remote)).isInstanceOf(IllegalStateException.class);
        remote.checkWaits();
    }
}
