package dev.transientretry.spring

import dev.transientretry.Outcome
import dev.transientretry.test.RetryRecorder
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class SuspendScenariosIT : DriverScenarios() {

    /** Each body really suspends, and resumes on another thread, before it does its work. */
    open class Service {
        @TransientRetry("p")
        open suspend fun plain(work: Work): Any = withContext(Dispatchers.IO) { work.run() }

        @TransientRetry("p", fallback = "instead")
        open suspend fun withFallback(work: Work): Any {
            delay(1)
            return work.run()
        }

        open suspend fun instead(work: Work): Any = fallbackValue(null)

        open suspend fun instead(work: Work, failure: Throwable): Any {
            delay(1)
            return fallbackValue(failure)
        }
    }

    override fun service(): Class<*> = Service::class.java

    override fun call(service: Any, withFallback: Boolean, work: Work): Any =
        runBlocking { runCatching { if (withFallback) (service as Service).withFallback(work) else (service as Service).plain(work) } }.getOrThrow()

    open class Others {
        @TransientRetry
        open suspend fun hang(started: CompletableDeferred<Unit>, stopped: CompletableDeferred<Unit>) {
            try {
                started.complete(Unit)
                awaitCancellation()
            } finally {
                stopped.complete(Unit)
            }
        }

        @TransientRetry
        open suspend fun nothing(): String? {
            Apps.succeedOn(2)
            return null
        }

        @TransientRetry
        open suspend fun unit() {
            Apps.succeedOn(3)
        }
    }

    open class Hedged {
        @TransientRetry("hedged")
        open suspend fun race(first: CompletableDeferred<Unit>, stopped: CompletableDeferred<Unit>): String {
            if (!first.complete(Unit)) return "second"
            try {
                awaitCancellation()
            } finally {
                stopped.complete(Unit)
            }
        }
    }

    @Test
    fun `a hedge wins over a copy that hangs, which is cancelled`() {
        Apps.real(Hedged::class.java)
            .withPropertyValues("transient-retry.policies.hedged.idempotent=true", "transient-retry.policies.hedged.hedge.after=10ms")
            .run { context ->
                runBlocking {
                    val stopped = CompletableDeferred<Unit>()
                    assertThat(context.getBean(Hedged::class.java).race(CompletableDeferred(), stopped)).isEqualTo("second")
                    stopped.await()
                }
            }
    }

    @Test
    fun `cancelling the caller cancels the running attempt, and null and Unit are results`() {
        Apps.virtual(Others::class.java).run { context ->
            val others = context.getBean(Others::class.java)
            runBlocking {
                val started = CompletableDeferred<Unit>()
                val stopped = CompletableDeferred<Unit>()
                val caller = launch { others.hang(started, stopped) }
                started.await()
                caller.cancelAndJoin()
                stopped.await()
                assertThat(others.nothing()).isNull()
                others.unit()
            }
            assertThat(context.getBean(RetryRecorder::class.java).outcomes("default"))
                .containsExactly(Outcome.CANCELLED, Outcome.SUCCESS_AFTER_RETRY, Outcome.SUCCESS_AFTER_RETRY)
        }
    }
}
