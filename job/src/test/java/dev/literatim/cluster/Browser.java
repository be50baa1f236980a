package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium. Its screenshots go to {@code target/screenshots}. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;
    private final String site;

    Browser(String site) {
        this.site = site;
        String remedy = "Install Chromium and its driver: sudo apt-get install chromium chromium-driver";
        Path program = Servers.require(Packages.program("chromedriver", "chromium chromium-driver"), remedy);
        ChromeOptions options = new ChromeOptions()
                .setBinary(Servers.require(Packages.program("chromium", "chromium"), remedy)
                        .toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1640,1130",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (Commands.AS_ROOT) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program.toFile())
                        .build(),
                options);
        driver.manage().timeouts().implicitlyWait(Duration.ofMinutes(1));
    }

    void open(String page) {
        driver.get("about:blank");
        driver.get(site + "/#" + page);
    }

    /** Runs a script in the page. */
    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Presses keys wherever the focus is. */
    void press(CharSequence... keys) {
        new org.openqa.selenium.interactions.Actions(driver).sendKeys(keys).perform();
    }

    void becomePhoneInTheDark() {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 360, "height", 1500, "deviceScaleFactor", 1, "mobile", true));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
    }

    /** What the page's scripts have thrown, and what the browser has kept it from loading. */
    List<String> complaints() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(Object::toString)
                .toList();
    }

    WebElement find(String css) {
        return driver.findElement(By.cssSelector(css));
    }

    /** Pages redraw themselves, so a click can miss. */
    void click(String text) {
        Wait.until(text + " can be clicked", () -> {
            try {
                driver.findElement(By.xpath("(//body//*[normalize-space(text()) = '" + text + "'])[last()]"))
                        .click();
                return true;
            } catch (WebDriverException e) {
                return false;
            }
        });
    }

    /** The page's text box draws only the lines that are in view. */
    void scrollTextToEnd() {
        Wait.until("the text is there", () -> find(".view-lines").getText().contains("Exception"));
        new org.openqa.selenium.interactions.Actions(driver)
                .click(find(".monaco-editor"))
                .keyDown(org.openqa.selenium.Keys.CONTROL)
                .sendKeys(org.openqa.selenium.Keys.END)
                .keyUp(org.openqa.selenium.Keys.CONTROL)
                .sendKeys(org.openqa.selenium.Keys.HOME)
                .perform();
        driver.executeScript("arguments[0].scrollIntoView(false)", find(".monaco-editor"));
    }

    /** Waits until the page says all of these, and checks that it shows no password. */
    void expect(String screenshot, String... words) {
        try {
            Wait.until(
                    "the page says " + List.of(words),
                    () -> Stream.of(words).allMatch(find("body").getText().replace('\u00a0', ' ')::contains));
            assertThat(driver.getPageSource()).doesNotContain("s3cr");
        } finally {
            Commands.run(Commands.of(
                    "install",
                    "-D",
                    "-m",
                    "644",
                    driver.getScreenshotAs(OutputType.FILE),
                    Servers.PROJECT.resolve("job/target/screenshots/" + screenshot + ".png")));
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
