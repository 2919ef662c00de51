package dev.transientretry.storefront;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless Chromium that can reach loopback only. */
record Browser(Program driver, RemoteWebDriver page) implements AutoCloseable {

    static final int DESKTOP = 1280;

    /** The driver is started here, so Selenium never looks for one to download. */
    static Browser start(Path folder, int width) throws IOException {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Program.installed("chromium").toFile())
                .setExperimentalOption(
                        "mobileEmulation",
                        Map.of(
                                "deviceMetrics",
                                Map.of(
                                        "width",
                                        width,
                                        "height",
                                        844,
                                        "pixelRatio",
                                        1,
                                        "mobile",
                                        false,
                                        "touch",
                                        false)))
                .addArguments(
                        "--headless",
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
        Program driver = Program.start(folder, Program.installed("chromedriver"), "--port=0");
        try {
            String port = driver.awaitOutput("successfully on port (\\d+)\\.");
            return new Browser(
                    driver,
                    new RemoteWebDriver(URI.create("http://127.0.0.1:" + port).toURL(), options, false));
        } catch (IOException | RuntimeException | AssertionError failure) {
            driver.close();
            throw failure;
        }
    }

    static void eventually(ThrowingRunnable check) {
        await().atMost(Program.PATIENCE).pollInterval(Duration.ofMillis(200)).untilAsserted(check);
    }

    void open(int port) {
        page.get("http://127.0.0.1:" + port + "/");
    }

    void awaitStatus(String status) {
        eventually(() -> assertThat(text("status")).isEqualTo(status));
    }

    WebElement element(String id) {
        return page.findElement(By.id(id));
    }

    String text(String id) {
        return element(id).getText();
    }

    /** The newest point of each line, as a chart tells it to a screen reader. */
    String latest(String chart) {
        return String.valueOf(element(chart).getDomAttribute("aria-label"));
    }

    double latest(String chart, String line) {
        String label = latest(chart);
        Matcher value = Pattern.compile(line + ": (\\d+)").matcher(label);
        assertThat(value.find()).as(label).isTrue();
        return Double.parseDouble(value.group(1));
    }

    @Override
    public void close() {
        try (driver) {
            page.quit();
        }
    }
}
