package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.HttpEffect;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** A successful response, whose body may still break off. */
record WatchedResponse(ClientHttpResponse response, HttpEffect effect) implements ClientHttpResponse {

    @Override
    public InputStream getBody() throws IOException {
        return effect.reading(effect.explaining(response::getBody));
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
        return response.getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
        return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
        return response.getHeaders();
    }

    @Override
    public void close() {
        response.close();
    }
}
