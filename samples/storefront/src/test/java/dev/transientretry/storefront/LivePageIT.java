package dev.transientretry.storefront;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.web.server.LocalServerPort;

/** The live page, in a real browser. */
@RunningShop
class LivePageIT {

    @TempDir
    Path folder;

    @LocalServerPort
    int port;

    @Autowired
    Upstream upstream;

    private Program driver;
    private RemoteWebDriver browser;

    /** The driver is started here, so Selenium never looks for one to download. */
    @BeforeEach
    void openThePage() throws IOException {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Program.installed("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1280,960",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = Program.start(folder, Program.installed("chromedriver"), "--port=0");
        String driverPort = driver.awaitOutput("successfully on port (\\d+)\\.");
        browser =
                new RemoteWebDriver(URI.create("http://127.0.0.1:" + driverPort).toURL(), options, false);
        upstream.weather(new Weather(false, 0, 25, 0));
        browser.get("http://127.0.0.1:" + port + "/");
        eventually(() -> assertThat(text("status")).isEqualTo("Live"));
    }

    @AfterEach
    void closeTheBrowser() {
        try (Program unused = driver) {
            if (browser != null) {
                browser.quit();
            }
        }
    }

    @Test
    void theChartsFollowAnOutageAndTheRecovery() {
        eventually(() -> assertThat(latest("success", "With retry")).isGreaterThan(latest("success", "Without")));
        eventually(() ->
                assertThat(latest("attempts", "All attempts")).isGreaterThan(latest("attempts", "First attempts")));

        browser.findElement(By.id("outage")).click();
        eventually(() -> assertThat(latest("success", "With retry")).isZero());
        eventually(() -> assertThat(latest("budget", "stock look-ups")).isLessThan(2));
        eventually(() -> assertThat(latest("backlog", "Alarms")).isGreaterThan(25));
        eventually(() -> assertThat(latest("backlog", "Readings")).isBetween(1.0, 20.0));
        eventually(() -> assertThat(text("methods")).containsPattern("Inventory.stock inventory .* budget \\d"));

        browser.findElement(By.id("outage")).click();
        browser.findElement(By.id("errors")).sendKeys(Keys.HOME);
        eventually(() -> assertThat(latest("success", "Without")).isEqualTo(100));
        eventually(() -> assertThat(latest("backlog", "Alarms")).isZero());

        assertThat(text("charges")).matches("[1-9][\\d,]*");
        assertThat(text("repeats")).isEqualTo("0");
        assertThat(browser.findElements(By.tagName("canvas"))).hasSize(4);
        // The page's content security policy would log any use of another host here.
        assertThat(browser.manage().logs().get(LogType.BROWSER)).isEmpty();
    }

    @Test
    void theSlidersSetTheUpstreamsFaultsAndShowThemAfterAReload() {
        browser.findElement(By.id("errors")).sendKeys(Keys.ARROW_LEFT);
        browser.findElement(By.id("slow")).sendKeys(Keys.ARROW_RIGHT);
        browser.findElement(By.id("throttled")).sendKeys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
        eventually(() -> assertThat(upstream.weather()).isEqualTo(new Weather(false, 10, 20, 5)));

        browser.navigate().refresh();

        eventually(() ->
                assertThat(text("weather")).containsIgnoringWhitespaces("Errors 20%", "Slowness 5%", "Throttling 10%"));
    }

    private String text(String id) {
        return browser.findElement(By.id(id)).getText();
    }

    /** The newest point of a line, as the chart tells it to a screen reader. */
    private double latest(String chart, String line) {
        String label = browser.findElement(By.id(chart)).getDomAttribute("aria-label");
        Matcher value = Pattern.compile(line + ": (\\d+)").matcher(label);
        assertThat(value.find()).as(label).isTrue();
        return Double.parseDouble(value.group(1));
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Program.PATIENCE).pollInterval(Duration.ofMillis(200)).untilAsserted(check);
    }
}
