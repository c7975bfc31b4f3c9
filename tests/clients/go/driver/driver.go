// Package driver puts a Go client behind the commands that drivers.py describes.
package driver

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Header is the name of each record's one header.
const Header = "number"

// Record is a record's key, value and header.
type Record struct{ Key, Value, Header []byte }

// Client is what each library is asked to do.
type Client interface {
	Create(topic string, partitions int32) error
	Grow(topic string, partitions int32) error
	Partitions(topic string) (int, error)
	Set(topic, key, value string) error
	Get(topic, key string) (string, error)
	Delete(topic string) error
	// Produce returns when every record is acknowledged.
	Produce(topic, codec string, records []Record) error
	// Consume is a member of the group until ctx ends. It then commits and leaves.
	Consume(ctx context.Context, group, topic string, read func(Record)) error
	Members(group string) (int, error)
	Committed(group string) (int64, error)
	DeleteGroup(group string) error
}

// Transactor is a Client that also has a transactional producer.
type Transactor interface {
	Begin(id string) error
	Send(topic string, records []Record) error
	End(commit bool) error
}

type member struct {
	stop context.CancelFunc
	left chan error
}

type session struct {
	Client
	members []member
}

// Run obeys the commands on standard input. The program's argument is the bootstrap list.
func Run(connect func(brokers []string) (Client, error)) {
	client, err := connect(strings.Split(os.Args[1], ","))
	if err != nil {
		panic(err)
	}
	s := session{Client: client}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if result, err := s.obey(strings.Fields(lines.Text())); err != nil {
			fmt.Printf("error %q\n", err)
		} else {
			fmt.Println("ok", result)
		}
	}
}

func (s *session) obey(words []string) (any, error) {
	switch name := words[1]; words[0] {
	case "create":
		return "", s.Create(name, number(words[2]))
	case "grow":
		return "", s.Grow(name, number(words[2]))
	case "partitions":
		return s.Partitions(name)
	case "set":
		return "", s.Set(name, words[2], words[3])
	case "get":
		return s.Get(name, words[2])
	case "delete":
		return "", s.Delete(name)
	case "produce":
		return "", s.Produce(name, words[4], numbered(number(words[2]), number(words[3])))
	case "begin":
		return "", s.Client.(Transactor).Begin(name)
	case "send":
		return "", s.Client.(Transactor).Send(name, numbered(number(words[2]), number(words[3])))
	case "commit", "abort":
		return "", s.Client.(Transactor).End(words[0] == "commit")
	case "join":
		s.join(name, words[2])
		return "", nil
	case "leave":
		return "", s.leave()
	case "members":
		return s.Members(name)
	case "committed":
		return s.Committed(name)
	case "delete-group":
		return "", s.DeleteGroup(name)
	}
	return "", fmt.Errorf("unknown command %s", words[0])
}

func (s *session) join(group, topic string) {
	ctx, stop := context.WithCancel(context.Background())
	index, left := len(s.members), make(chan error, 1)
	s.members = append(s.members, member{stop, left})
	go func() {
		left <- s.Consume(ctx, group, topic, func(r Record) {
			fmt.Printf("read %d %s %s %s\n", index, r.Key, r.Value, r.Header)
		})
	}()
}

func (s *session) leave() error {
	for _, each := range s.members {
		each.stop()
		if err := <-each.left; err != nil {
			return err
		}
	}
	s.members = nil
	return nil
}

func number(word string) int32 {
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil {
		panic(err)
	}
	return int32(n)
}

func numbered(first, last int32) (records []Record) {
	for n := first; n <= last; n++ {
		text := fmt.Sprint(n)
		records = append(records, Record{[]byte("key-" + text), []byte("value-" + text), []byte(text)})
	}
	return records
}
