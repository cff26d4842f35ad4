package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A parser stores a setting's value. Its error says what is wanted, and does not repeat the value.
type parser func(value string) error

func text(into *string) parser {
	return func(value string) error {
		*into = value
		return nil
	}
}

func list(into *[]string) parser {
	return func(value string) error {
		*into = splitList(value, ",")
		return nil
	}
}

func splitList(value, separator string) (items []string) {
	for item := range strings.SplitSeq(value, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func boolean(into *bool) parser {
	return func(value string) error {
		switch strings.ToLower(value) {
		case "true", "1", "yes", "on":
			*into = true
		case "false", "0", "no", "off":
			*into = false
		default:
			return errors.New("want true or false")
		}
		return nil
	}
}

func number(into *int, least, most int) parser {
	return func(value string) (err error) {
		if *into, err = strconv.Atoi(value); err != nil || *into < least || *into > most {
			return fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return nil
	}
}

func durationOrZero(into *time.Duration) parser {
	return func(value string) (err error) {
		if strings.Trim(value, "0123456789") == "" {
			value += "ms"
		}
		if *into, err = time.ParseDuration(strings.ToLower(value)); err != nil || *into < 0 {
			return errors.New("want milliseconds, or a duration such as 90s or 5m")
		}
		return nil
	}
}

func duration(into *time.Duration) parser {
	return func(value string) error {
		if err := durationOrZero(into)(value); err != nil || *into > 0 {
			return err
		}
		return errors.New("want more than 0")
	}
}

func webURL(into **url.URL) parser {
	return func(value string) error {
		parsed, err := url.Parse(value)
		if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
			return errors.New("want a URL that starts with http:// or https://")
		}
		*into = parsed
		return nil
	}
}

// ollamaHost reads Ollama's own setting, which is an address to listen on as much as
// one to call. It yields to OLLAMA_URL.
func ollamaHost(into **url.URL) parser {
	return func(value string) error {
		if *into != nil {
			return nil
		}
		bare := !strings.Contains(value, "://")
		if ip := net.ParseIP(value); ip != nil && ip.To4() == nil {
			value = "[" + value + "]"
		}
		if bare {
			value = "http://" + value
		}
		if webURL(into)(strings.Replace(value, "://:", "://127.0.0.1:", 1)) != nil {
			return errors.New("want host, host:port or a URL")
		}
		host, port := (*into).Hostname(), (*into).Port()
		if bare && port == "" {
			port = "11434"
		}
		switch host {
		case "0.0.0.0":
			host = "127.0.0.1"
		case "::":
			host = "::1"
		}
		(*into).Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
		return nil
	}
}
