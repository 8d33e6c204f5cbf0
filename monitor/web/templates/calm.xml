<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="ar">
  <id>{{ urn(address) }}</id>
  <title>{{ _("Calm feed") }}</title>
  {% if without %}
  <subtitle>{{ _("Leave out") }}: {% for name in without %}{{ say.emotion(name) }}{{ " · " if not loop.last }}{% endfor %}</subtitle>
  {% endif %}
  <updated>{{ updated.isoformat() }}</updated>
  <generator>news-monitor</generator>
  {% for each in headlines %}
  <entry>
    <id>{{ urn(each.outlet, each.id) }}</id>
    <title type="text">{{ each.title }}</title>
    {% if each.url is web_address %}
    <link href="{{ each.url }}"/>
    {% endif %}
    <author><name>{{ each.outlet }}</name></author>
    <updated>{{ each.published.isoformat() }}</updated>
    <category term="{{ each.emotion }}"/>
    <content type="text">{{ each.title }}</content>
  </entry>
  {% endfor %}
</feed>
