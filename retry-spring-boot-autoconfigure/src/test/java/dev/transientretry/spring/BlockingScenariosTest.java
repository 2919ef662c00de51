package dev.transientretry.spring;

public class BlockingScenariosTest extends DriverScenarios {

    static class Service {
        @TransientRetry("p")
        public Object plain(Work work) {
            return work.run();
        }

        @TransientRetry(value = "p", fallback = "instead")
        public Object withFallback(Work work) {
            return work.run();
        }

        Object instead(Work work) {
            return fallbackValue(null);
        }

        Object instead(Work work, Throwable failure) {
            return fallbackValue(failure);
        }
    }

    @Override
    protected Class<?> service() {
        return Service.class;
    }

    @Override
    protected Object call(Object service, boolean withFallback, Work work) {
        return withFallback ? ((Service) service).withFallback(work) : ((Service) service).plain(work);
    }
}
