"""A Django project in one file. Usage: shop.py DATABASE_JSON (install | write N | read | log-in USER | add)."""

import datetime
import decimal
import json
import sys
import uuid

import django
from django.conf import settings

sys.modules["shop"] = sys.modules[__name__]
__path__ = [sys.path[0]]
settings.configure(
    DATABASES={"default": json.loads(sys.argv[1])},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "shop"],
    MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware"],
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    SECRET_KEY="for tests",
    TIME_ZONE="Europe/Paris",
    USE_TZ=True,
)
django.setup()

from django.contrib.auth.models import Group, Permission, User
from django.core import management, serializers
from django.db import connection, models, transaction
from django.test import Client
from django.utils import timezone


class Order(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.ForeignKey(User, models.CASCADE)
    address = models.GenericIPAddressField(null=True)
    opens = models.TimeField()
    wait = models.DurationField()
    details = models.JSONField()
    placed = models.DateTimeField(default=timezone.now)
    paid = models.BooleanField(default=False)

    class Meta:
        app_label = "shop"


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    count = models.PositiveIntegerField()
    price = models.DecimalField(max_digits=9, decimal_places=2)
    label = models.BinaryField()

    class Meta:
        app_label = "shop"
        unique_together = [("order", "count")]


def place(customer, n):
    with transaction.atomic():
        order = Order.objects.create(
            customer=customer,
            address=[None, "192.0.2.7", "2001:db8::1", "::ffff:192.0.2.1"][n % 4],
            opens=datetime.time(n % 24, 30, 0, n),
            wait=datetime.timedelta(days=n - 3, microseconds=n),
            details={"note": "é😀\t\\", "n": [n, 1.5, None]},
        )
        return Line.objects.create(order=order, count=n, price=decimal.Decimal(n) / 4, label=bytes([0, n % 256]))


def install():
    management.call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Order)
        editor.create_model(Line)


def write(first):
    user = User.objects.create_user(f"Zoë{first}", password="open sesame")
    group = Group.objects.create(name=f"buyers {first}")
    group.permissions.set(Permission.objects.all()[:3])
    user.groups.add(group)
    log_in(user.username)
    for n in range(int(first), int(first) + 40):
        place(user, n)
        Order.objects.filter(line__count=n - 2).update(paid=True)
        if n % 7 == 0:
            Order.objects.filter(line__count=n - 5).delete()


def read():
    for model in (User, Group, Permission, Order, Line):
        print(json.dumps(json.loads(serializers.serialize("json", model.objects.order_by("pk"))), sort_keys=True))


def log_in(name):
    print(Client().login(username=name, password="open sesame"))


def add():
    highest = Line.objects.aggregate(models.Max("id"))["id__max"]
    print(place(User.objects.create_user("newcomer"), 1).id > highest)


{"install": install, "write": write, "read": read, "log-in": log_in, "add": add}[sys.argv[2]](*sys.argv[3:])
