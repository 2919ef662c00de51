package dev.transientretry.spring.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import dev.transientretry.Outcome;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.testing.Programs;
import feign.Client;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.mail.autoconfigure.MailSenderAutoConfiguration;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.JavaMailSenderImpl;

class MailIT extends StackContract {

    static class Mailer extends Client {

        @Autowired
        JavaMailSender mail;

        @Override
        void write(String user) {
            mail.send(to(user));
        }
    }

    /** Replies by command, in place of the usual ones. The greeting's command is empty, and that of a mail's end a dot. */
    private final Map<String, String> script = new ConcurrentHashMap<>();

    private final AtomicInteger delivered = new AtomicInteger();
    private ServerSocket listener;

    static SimpleMailMessage to(String user) {
        SimpleMailMessage message = new SimpleMailMessage();
        message.setFrom("shop@example.org");
        message.setTo(user + "@example.org");
        message.setText("Your order");
        return message;
    }

    @BeforeAll
    void startServer() throws IOException {
        listener = untilTheEnd(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
        Thread server = new Thread(() -> {
            while (!listener.isClosed()) {
                Throwable unused = catchThrowable(() -> {
                    try (Socket socket = listener.accept()) {
                        converse(socket);
                    }
                });
            }
        });
        server.setDaemon(true);
        server.start();
    }

    private void converse(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        boolean inMail = false;
        for (String line = ""; line != null; line = in.readLine()) {
            if (inMail && !line.equals(".")) {
                continue;
            }
            String command = line.split(" ", 2)[0];
            String usual = line.isEmpty()
                    ? "220 ready"
                    : command.equals("DATA")
                            ? "354 go on"
                            : line.contains("<wrong@")
                                    ? "550 no such user"
                                    : line.contains("<full@") ? "452 mailbox full" : "250 ok";
            String reply = script.getOrDefault(command, usual);
            inMail = reply.startsWith("354");
            delivered.addAndGet(command.equals(".") && !reply.startsWith("4") ? 1 : 0);
            if (reply.equals("hang up")) {
                return;
            }
            socket.getOutputStream().write(reply.equals("silence") ? new byte[0] : (reply + "\r\n").getBytes(UTF_8));
        }
    }

    @Override
    SpringApplicationBuilder application() {
        script.clear();
        delivered.set(0);
        return with(Mailer.class, MailSenderAutoConfiguration.class)
                .properties(
                        "spring.mail.host=127.0.0.1",
                        "spring.mail.port=" + listener.getLocalPort(),
                        "spring.mail.properties.mail.smtp.timeout=1000",
                        "spring.mail.properties.mail.smtp.localhost=localhost");
    }

    @Override
    void refuse(boolean forNow) {
        script.put("RCPT", "451 try later");
        if (!forNow) {
            script.clear();
        }
    }

    @Override
    void loseReply() {
        script.put(".", "hang up");
    }

    @Override
    int effects() {
        return delivered.get();
    }

    @ParameterizedTest
    @CsvSource({
        "'', 421 too busy, SUCCESS_AFTER_RETRY, 2",
        "MAIL, 451 try later, SUCCESS_AFTER_RETRY, 2",
        "., 451 try later, SUCCESS_AFTER_RETRY, 2",
        "., silence, UNSAFE, 1"
    })
    void eachStageOfTheConversationIsJudged(String command, String reply, Outcome outcome, int attempts)
            throws Exception {
        client.run(
                target,
                () -> {
                    script.put(command, reply);
                    if (!isFirstAttempt()) {
                        script.clear();
                    }
                },
                () -> {});

        assertEnded(outcome, attempts);
        assertEffects(1);
    }

    @Test
    void aBatchOfWhichOneMailWentThroughIsNotRepeated() throws Exception {
        client.any(() -> context.getBean(JavaMailSender.class).send(to("ada"), to("full")));

        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(1);
    }

    @Test
    void aRealServerThatComesBackGetsOneMail() throws Exception {
        int port = Programs.freePort();
        GreenMail server = new GreenMail(new ServerSetup(port, "127.0.0.1", "smtp"));
        untilTheEnd(server::stop);
        context.getBean(JavaMailSenderImpl.class).setPort(port);

        client.run(
                target,
                () -> {
                    if (!isFirstAttempt()) {
                        server.start();
                    }
                },
                () -> {
                    throw Apps.refused();
                });

        assertEnded(Outcome.UNSAFE, 2);
        assertThat(server.getReceivedMessages()).hasSize(1);
    }
}
