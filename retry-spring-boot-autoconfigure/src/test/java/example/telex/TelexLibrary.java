package example.telex;

import dev.transientretry.Fault;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import java.util.List;

/** The manual's example of support for a library. */
public class TelexLibrary extends Library {

    public TelexLibrary() {
        super("telex", "example.telex.Telex");
    }

    @Override
    public FaultReader faultReader() {
        return new FaultReader() {
            @Override
            public List<Class<?>> types() {
                return List.of(Telex.Rejected.class);
            }

            @Override
            public Fault fault(Throwable link) {
                return ((Telex.Rejected) link).code().equals("BUSY") ? Fault.notExecuted() : Fault.permanent();
            }
        };
    }

    @Override
    public Watcher watcher() {
        return bean -> {
            if (bean instanceof Telex telex) {
                telex.setHook(TelexLibrary::watch);
                return telex;
            }
            return null;
        };
    }

    private static void watch(Runnable send) {
        Effect effect = Effect.begin("a telex");
        try {
            send.run();
            effect.answered();
        } catch (Telex.Rejected refusal) {
            effect.refused();
            throw refusal;
        } catch (RuntimeException failure) {
            effect.failed(failure);
            throw failure;
        }
    }
}
