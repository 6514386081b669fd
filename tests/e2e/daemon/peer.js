// Plays an alert's server (plain and TLS) and two proxies, on loopback, and notes what each is asked.
// The proxies lead to these servers whatever they are asked for.
// In its folder: key.pem and cert.pem; `down`, if there, hangs up on everybody; `busy`, if there,
// is given once as a Retry-After. It writes `ports` and `log`.
const fs = require('fs'), http = require('http'), https = require('https'), net = require('net');
const note = line => fs.appendFileSync('log', line + '\n');

function answer(request, response) {
  if (fs.existsSync('down')) return request.socket.destroy();
  if (fs.existsSync('busy')) {
    response.writeHead(429, {'Retry-After': fs.readFileSync('busy', 'utf8')});
    fs.unlinkSync('busy');
    note('busy');
  } else {
    note('alert');
  }
  request.resume().on('end', () => response.end());
}

function join(client, port, greeting) {
  const target = port == servers.tls.address().port ? servers.tls : servers.plain;
  const server = net.connect(target.address().port, '127.0.0.2', () => client.write(greeting));
  client.on('error', () => {}).pipe(server.on('error', () => {})).pipe(client);
}

const servers = {
  plain: http.createServer(answer),
  tls: https.createServer({key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem')}, answer),
  proxy: http.createServer().on('connect', (request, client) => {
    const login = request.headers['proxy-authorization'];
    note(login ? 'proxy as ' + atob(login.split(' ')[1]) : 'proxy');
    join(client, request.url.split(':').pop(), 'HTTP/1.1 200 OK\r\n\r\n');
  }),
  socks: net.createServer(client => client.once('data', () => {
    client.write(Buffer.from([5, 0]));
    client.once('data', request => {
      note('socks');
      join(client, request.readUInt16BE(request.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    });
  })),
};

const listen = ([name, server]) =>
  new Promise(done => server.listen(0, '127.0.0.2', () => done([name, server.address().port])));
Promise.all(Object.entries(servers).map(listen))
  .then(ports => fs.writeFileSync('ports', JSON.stringify(Object.fromEntries(ports))));
