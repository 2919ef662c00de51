package dev.transientretry.storefront;

import static dev.transientretry.storefront.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sample in a JVM of its own, which freezes, stops and starts again under an open page. */
class RestartIT {

    private static final String LOST = "No answer from the shop";
    private static final String TOUR_IS_OVER = "(Ctrl-C)";

    @TempDir
    Path folder;

    @Test
    void thePageFollowsTheShopAndTheStoredCallsAreDelivered() throws IOException {
        int port = freePort();
        try (Browser browser = Browser.start(folder, Browser.DESKTOP)) {
            try (Program shop = shop(port)) {
                shop.awaitOutput(TOUR_IS_OVER);
                browser.open(port);
                browser.awaitStatus("Live");
                aSecondCopySaysOneSentence(port);
                aFrozenShopIsNotShownAsLive(shop, browser);

                browser.element("outage").click();
                eventually(
                        () -> assertThat(browser.latest("backlog", "Readings")).isEqualTo(20));
            }
            assertLost(browser);

            try (Program shop = shop(port)) {
                browser.awaitStatus("The tour is running in the console");
                assertThat(browser.element("errors").isEnabled()).isFalse();
                shop.awaitOutput(TOUR_IS_OVER);
                browser.awaitStatus("Live");

                assertThat(browser.text("weather")).containsIgnoringWhitespaces("Errors 25%");
                assertThat(browser.element("outage").isSelected()).isFalse();
                assertThat(browser.element("outage").isEnabled()).isTrue();
                assertThat(browser.text("dropped"))
                        .as("the 10 of the tour's 30 readings, and none of the earlier run")
                        .isEqualTo("10");
            }
        }
    }

    private void aSecondCopySaysOneSentence(int port) throws IOException {
        try (Program second = shop(port)) {
            second.assertSucceeds();
            assertThat(second.output())
                    .endsWith("The demo is already running from this folder, so stop that copy first.\n")
                    .doesNotContain("Exception");
        }
    }

    private void aFrozenShopIsNotShownAsLive(Program shop, Browser browser) throws IOException {
        signal(shop, "-STOP");
        try {
            assertLost(browser);
        } finally {
            signal(shop, "-CONT");
        }
        browser.awaitStatus("Live");
    }

    private static void assertLost(Browser browser) {
        browser.awaitStatus(LOST);
        assertThat(browser.element("outage").isEnabled()).isFalse();
        assertThat(browser.latest("budget")).as("a gap in the line").endsWith(": –");
        assertThat(browser.latest("backlog")).as("a gap in the lines").isEqualTo("Alarms: –, Readings: –");
    }

    private void signal(Program shop, String signal) throws IOException {
        try (Program kill = Program.start(
                folder,
                Program.installed("sh"),
                "-c",
                "kill " + signal + " " + shop.process().pid())) {
            kill.assertSucceeds();
        }
    }

    private Program shop(int port) throws IOException {
        return Program.shop(folder, Program.CLASS_PATH, "-Dserver.port=" + port);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
